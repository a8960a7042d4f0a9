"""How often the details read from a document are right: python -m benchmarks.offers CORPORA"""

import argparse
import json
import time
from datetime import date
from pathlib import Path
from typing import Any

from pyUFbr.baseuf import ufbr

from classifier.details import Gazetteer, read_details

# Model-written and model-labelled. Each document opens with: municipality | others named | age | name | contact
# held-out.txt is for measuring: once its errors are studied, it joins development.txt and is written anew.
DOCUMENTS = Path(__file__).parent / "data" / "offers"
TODAY = date(2026, 12, 31)  # the labelled ages count from here

type Row = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="?", help="without it, only the bundled documents")
    corpora = parser.parse_args().corpora
    sets = {path.stem: read_documents(path) for path in sorted(DOCUMENTS.glob("*.txt"))}
    if corpora:
        lines = (corpora / "documents-check.jsonl").read_text(encoding="utf-8").splitlines()
        sets["documents-check"] = [row | {"municipality": row["town"]} for row in map(json.loads, lines)]
    for title, rows in sets.items():
        towns = {town for row in rows for town in row["towns"]}
        print(f"{title}: {len(rows)} documents")
        report("its towns listed", rows, Gazetteer(towns))
        largest = {name.title() for name in ufbr.list_cidades("MG") if name not in map(str.upper, towns)}
        report("with Minas Gerais's too", rows, Gazetteer(towns | largest), fields=("municipality",))


def read_documents(path: Path) -> list[Row]:
    rows = []
    for document in path.read_text(encoding="utf-8").split("\n====\n"):
        labels, _, text = document.partition("\n")
        town, others, age, name, contact = (label.strip() or None for label in labels.split("|"))
        towns = [each for each in (town, *(others or "").split(", ")) if each]
        expected = {"municipality": town, "age": age and int(age), "name": name, "contact": contact}
        rows.append({"text": text, "towns": towns, **expected})
    return rows


def report(
    title: str,
    rows: list[Row],
    gazetteer: Gazetteer,
    fields: tuple[str, ...] = ("municipality", "age", "name", "contact"),
) -> None:
    read_details(rows[0]["text"], gazetteer, TODAY)  # which loads the word lists
    began = time.process_time()
    found = [read_details(row["text"], gazetteer, TODAY).as_json() for row in rows]
    print(f"  {title}, {(time.process_time() - began) / len(rows) * 1000:.1f} ms of CPU a document")
    for field in (field for field in fields if field in rows[0]):
        pairs = [(row[field], each[field]) for row, each in zip(rows, found, strict=True)]
        stated = [(right, offered) for right, offered in pairs if right is not None]
        print(
            f"    {field}: right for {sum(a == b for a, b in pairs) / len(pairs):.1%}."
            f" Of {len(stated)} that give one, {sum(a == b for a, b in stated)} right"
            f" and {sum(b is None for _, b in stated)} missed;"
            f" offered for {sum(a is None and b is not None for a, b in pairs)} of the others"
        )


if __name__ == "__main__":
    main()

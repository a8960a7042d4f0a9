"""How well urgency, secrecy and personal identifiers are found, and how fast.

    python -m benchmarks.screening [FILE] [--cross-validate]

FILE has JSON lines with `text` and any of `urgent`, `sensitive` and `personal` (the identifiers, as written).
Without `sensitive`, the area DOM stands for it.
Without FILE, it measures the texts in data/, which no model learns from: alone, and inside documents whose other
parts sound alarming.
"""

import argparse
import json
import re
import time
from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

from classifier.screening import phrases
from classifier.screening.examples import cases
from classifier.screening.risk import Risk, RiskModel
from classifier.screening.training import fit
from classifier.text.folding import fold
from classifier.text.masking import blank

Row = dict[str, Any]
DATA = Path(__file__).with_name("data")
FOLDS = 5
SPELLINGS: dict[str, Callable[[str], str]] = {
    "as written": str,
    "capitals": str.upper,
    "lower case": str.lower,
    "no accents": fold,
}


def held_out(name: str = "screening") -> list[Row]:
    """Each line has U if urgent and S if sensitive, a tab, and a text with its identifiers in braces."""
    lines = (DATA / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [
        {
            "text": re.sub("[{}]", "", text),
            "urgent": "U" in flags,
            "sensitive": "S" in flags,
            "personal": re.findall("{(.+?)}", text),
        }
        for flags, text in (line.split("\t") for line in lines)
    ]


def in_documents(rows: Sequence[Row], copies: int = 3) -> list[Row]:
    """Each text inside a few of the wrappers, which have {} for it."""
    files = [(DATA / f"{name}.txt").read_text(encoding="utf-8") for name in ("alarming_wrappers", "wrappers")]
    wrappers = cycle(wrapper for file in files for wrapper in file.split("\n====\n"))
    return [row | {"text": next(wrappers).replace("{}", row["text"])} for row in rows for _ in range(copies)]


def masked_words(rows: Sequence[Row], spell: Callable[[str], str]) -> tuple[list[bool], list[bool]]:
    """For each word, whether it is personal and whether it was masked."""
    personal, masked = [], []
    for row in rows:
        text = spell(row["text"])
        found = [match for each in row["personal"] for match in re.finditer(re.escape(spell(each)), text)]
        inside = {offset for match in found for offset in range(*match.span())}
        left = blank(text)
        for word in re.finditer(r"\w+", text):
            personal.append(word.start() in inside and word.end() - 1 in inside)
            masked.append(left[word.start() : word.end()].isspace())
    return personal, masked


def report(name: str, truth: Sequence[bool], flagged: Sequence[bool]) -> None:
    def share(wanted: bool) -> str:
        flags = [flag for true, flag in zip(truth, flagged, strict=True) if true == wanted]
        return f"{sum(flags)}/{len(flags)} ({sum(flags) / max(len(flags), 1):.1%})"

    print(f"{name:32} found {share(True):20} of the others {share(False)}")


def report_flags(rows: Sequence[Row], risks: Sequence[Risk]) -> None:
    lists = phrases.defaults()
    truths = {
        "urgent": [row.get("urgent", False) for row in rows],
        "sensitive": [row.get("sensitive", row.get("label") == "DOM") for row in rows],
    }
    for name, lines, read in (
        ("urgent", lists["urgent"], RiskModel.load().account),
        ("sensitive", lists["domestic_violence"] + lists["child_harm"], str),
    ):
        listed = phrases.PhraseList(lines)
        by_phrase = [bool(listed.find(row["text"]) and listed.find(read(row["text"]))) for row in rows]
        by_either = [hit or getattr(risk, name) for hit, risk in zip(by_phrase, risks, strict=True)]
        report(f"{name}, phrases", truths[name], by_phrase)
        report(f"{name}, phrases and model", truths[name], by_either)


def cross_validate() -> None:
    rows, risks = [], []
    examples = cases()
    for part in range(FOLDS):
        model = fit([case for index, case in enumerate(examples) if index % FOLDS != part])
        held = [case for case in examples[part::FOLDS] if not case.surroundings]
        rows += [case._asdict() for case in held]
        risks += model.assess([case.text for case in held])
    report_flags(rows, risks)


def measure(rows: Sequence[Row]) -> None:
    texts = [row["text"] for row in rows]
    started = time.process_time()
    model = RiskModel.load()
    model.assess(texts[:1])  # loads the word lists
    loaded = time.process_time()
    risks = model.assess(texts)
    assessed = time.process_time()
    for text in texts:
        blank(text)
    print(
        f"load {loaded - started:.1f} s; CPU a text: risk {(assessed - loaded) / len(texts) * 1000:.1f} ms, "
        f"masking {(time.process_time() - assessed) / len(texts) * 1000:.2f} ms"
    )
    report_flags(rows, risks)
    if any(row.get("personal") for row in rows):
        for name, spell in SPELLINGS.items():
            report(f"masking, {name}", *masked_words([{"personal": [], **row} for row in rows], spell))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--cross-validate", action="store_true", help="score the risk model's own examples")
    options = parser.parse_args()
    if options.cross_validate:
        cross_validate()
    elif options.file:
        measure([json.loads(line) for line in options.file.read_bytes().splitlines()])
    else:
        measure(held_out())
        print("With cases in formal language, inside documents")
        documents = in_documents(held_out() + held_out("screening_formal"))
        report_flags(documents, RiskModel.load().assess([row["text"] for row in documents]))

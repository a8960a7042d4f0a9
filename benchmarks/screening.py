"""How well urgency, secrecy and personal identifiers are found, and how fast.

    python -m benchmarks.screening [FILE] [--cross-validate]

FILE has JSON lines with `text` and any of `urgent`, `sensitive` and `personal` (the identifiers, as written).
Without `sensitive`, the area DOM stands for it. The default is data/screening.tsv, which no model learns from.
TRIAGEM_ENCODER=none measures the risk model without the encoder.
"""

import argparse
import json
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from classifier.encoder import cached
from classifier.screening import phrases
from classifier.screening.examples import cases
from classifier.screening.risk import Risk, RiskModel
from classifier.text.folding import fold
from classifier.text.masking import blank

Row = dict[str, Any]
FOLDS = 5
SPELLINGS: dict[str, Callable[[str], str]] = {
    "as written": str,
    "capitals": str.upper,
    "lower case": str.lower,
    "no accents": fold,
}


def held_out() -> list[Row]:
    """Each line has U if urgent and S if sensitive, a tab, and a text with its identifiers in braces."""
    lines = (Path(__file__).with_name("data") / "screening.tsv").read_text(encoding="utf-8").splitlines()
    return [
        {
            "text": re.sub("[{}]", "", text),
            "urgent": "U" in flags,
            "sensitive": "S" in flags,
            "personal": re.findall("{(.+?)}", text),
        }
        for flags, text in (line.split("\t") for line in lines)
    ]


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
    for name, lines in (
        ("urgent", lists["urgent"]),
        ("sensitive", lists["domestic_violence"] + lists["child_harm"]),
    ):
        listed = phrases.PhraseList(lines)
        by_phrase = [bool(listed.find(row["text"])) for row in rows]
        by_either = [hit or getattr(risk, name) for hit, risk in zip(by_phrase, risks, strict=True)]
        report(f"{name}, phrases", truths[name], by_phrase)
        report(f"{name}, phrases and model", truths[name], by_either)


def cross_validate() -> None:
    rows, risks = [], []
    examples = cases()
    for part in range(FOLDS):
        model = RiskModel([case for index, case in enumerate(examples) if index % FOLDS != part], cached())
        rows += [case._asdict() for case in examples[part::FOLDS]]
        risks += model.assess([case.text for case in examples[part::FOLDS]])
    report_flags(rows, risks)


def measure(rows: Sequence[Row]) -> None:
    texts = [row["text"] for row in rows]
    started = time.perf_counter()
    model = RiskModel(cases(), cached())
    loaded = time.perf_counter()
    risks = model.assess(texts)
    assessed = time.perf_counter()
    for text in texts:
        blank(text)
    print(
        f"load {loaded - started:.1f} s; a text: risk {(assessed - loaded) / len(texts) * 1000:.1f} ms, "
        f"masking {(time.perf_counter() - assessed) / len(texts) * 1000:.2f} ms"
    )
    report_flags(rows, risks)
    for name, spell in SPELLINGS.items():
        report(f"masking, {name}", *masked_words([{"personal": [], **row} for row in rows], spell))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--cross-validate", action="store_true", help="score the risk model's own examples")
    options = parser.parse_args()
    print(f"encoder: {'yes' if cached() else 'no'}")
    if options.cross_validate:
        cross_validate()
    elif options.file:
        measure([json.loads(line) for line in options.file.read_bytes().splitlines()])
    else:
        measure(held_out())

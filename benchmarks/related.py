"""How well reports of one fact, and precedents, are found: python -m benchmarks.related CORPORA"""

import argparse
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from classifier import encoder as encoders
from classifier.details import Gazetteer
from classifier.encoder.runtime import Encoder
from classifier.related import ranking
from classifier.related.fingerprints import Report, fingerprints_of
from classifier.related.ranking import OFFERED

DEVELOPMENT = Path(__file__).parent / "data" / "events" / "development.txt"

type Row = dict[str, Any]


class Figures(NamedTuple):
    later: int  # reports of an event that was reported before. The next three are shares of them
    first: float
    offered: float
    covered: float
    likely: list[bool]  # whether each report shown as likely was right
    likely_offered: list[bool]

    def __str__(self) -> str:
        return (
            f"of {self.later} later reports, an earlier one is first for {self.first:.1%}, among three for"
            f" {self.offered:.1%} and likely for {self.covered:.1%}. Right: {np.mean(self.likely):.1%} of"
            f" {len(self.likely)} likely ones, and {np.mean(self.likely_offered):.1%} of those among the three"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="?", help="without it, only the bundled events")
    parser.add_argument("--precedents", type=int, metavar="N", help="instead: precedents, among up to N texts")
    options = parser.parse_args()
    for title, encoder in (("with the encoder", encoders.fetch()), ("by words alone", None)):
        if options.precedents:
            for name in ("petitions-check.jsonl", "participativo/train.jsonl"):
                rows = [row for row in read(options.corpora / name) if row["label"]]
                sample = rows[:: -(-len(rows) // options.precedents)]
                print(f"{name}, {title}: {precedents(sample, encoder)}")
            continue
        print(f"development, {title}: {events(development(), encoder)}")
        if options.corpora:
            print(f"events-check, {title}: {events(read(options.corpora / 'events-check.jsonl'), encoder)}")


def read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def development() -> list[Row]:
    lines = (line.split("|") for line in DEVELOPMENT.read_text(encoding="utf-8").splitlines()[1:])
    return [
        {"event": event.strip("-"), "day": int(day), "municipality": town, "text": text}
        for event, day, town, text in lines
    ]


def events(rows: list[Row], encoder: Encoder | None) -> Figures:
    """As `manage triage --related` ranks them."""
    rows = sorted(rows, key=lambda row: row["day"])
    reports = [Report(row["text"], row["municipality"], row["day"]) for row in rows]
    listed = Gazetteer({report.municipality for report in reports} - {""})
    first, offered, covered, likely, all_likely = [], [], [], [], []
    for number, matches in enumerate(ranking.rank_earlier(fingerprints_of(reports, listed, encoder))):
        same = {n for n in range(number) if rows[n]["event"] and rows[n]["event"] == rows[number]["event"]}
        likely += [match.row in same for match in matches[:OFFERED] if match.is_likely]
        all_likely += [match.row in same for match in matches if match.is_likely]
        if same:
            first.append(any(match.row in same for match in matches[:1]))
            offered.append(any(match.row in same for match in matches[:OFFERED]))
            covered.append(any(match.row in same and match.is_likely for match in matches))
    return Figures(len(offered), np.mean(first), np.mean(offered), np.mean(covered), all_likely, likely)


def precedents(rows: list[Row], encoder: Encoder | None) -> str:
    """Each text against all the others."""
    fingerprints = fingerprints_of([Report(row["text"]) for row in rows], Gazetteer([]), encoder)
    index, same, served = ranking.Index(fingerprints), [], 0
    for number, fingerprint in enumerate(fingerprints):
        best = [n for n in ranking.best_first(index.compare(fingerprint).likeness, ranking.SIMILAR) if n != number]
        same += [rows[n]["label"] == rows[number]["label"] for n in best[:OFFERED]]
        served += bool(best)
    return f"{served / len(rows):.1%} of {len(rows)} texts get any, and {np.mean(same):.1%} share the label"


if __name__ == "__main__":
    main()

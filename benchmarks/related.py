"""How well reports of one fact, and precedents, are found: python -m benchmarks.related CORPORA"""

import argparse
import csv
import json
import random
import subprocess
import sys
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from classifier import encoder as encoders
from classifier.details import Gazetteer
from classifier.encoder.runtime import Encoder
from classifier.related import ranking
from classifier.related.fingerprints import Report, fingerprints_of
from classifier.related.ranking import OFFERED

EVENTS = Path(__file__).parent / "data" / "events"
CROWDED_TOWNS, CROWD = 4, 700

type Row = dict[str, Any]
type Offer = list[tuple[int, bool]]  # earlier rows, best first, and whether each is likely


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
    parser.add_argument("--command", action="store_true", help="also through `manage triage`, in TRIAGEM_HOME")
    parser.add_argument("--crowded", action="store_true", help="instead: the bundled events among real proposals")
    parser.add_argument("--precedents", action="store_true", help="instead: precedents, among real proposals")
    options = parser.parse_args()
    sets = {name: bundled(name) for name in ("development", "held_out")}
    proposals = read(options.corpora / "participativo" / "train.jsonl") if options.corpora else []
    if options.crowded:
        sets = {"held_out, crowded": crowded(sets["held_out"], proposals)}
    elif options.corpora and not options.precedents:
        sets["events-check"] = sorted(read(options.corpora / "events-check.jsonl"), key=lambda row: row["day"])
    for title, encoder in (("with the encoder", encoders.fetch()), ("by words alone", None)):
        if options.precedents:
            print(f"{title}: {precedents(proposals, encoder)}")
        else:
            for name, rows in sets.items():
                print(f"{name}, {title}: {events(rows, encoder)}")
    if options.command:
        name, rows = sets.popitem()
        print(f"{name}, by the command, which gives three at most: {figures(rows, by_command(rows))}")


def read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def bundled(name: str) -> list[Row]:
    """In order of arrival."""
    lines = (line.split("|") for line in (EVENTS / f"{name}.txt").read_text(encoding="utf-8").splitlines()[1:])
    rows: list[Row] = [
        {"event": event.strip("-"), "day": int(day), "municipality": town, "text": text}
        for event, day, town, text in lines
    ]
    return sorted(rows, key=lambda row: row["day"])


def crowded(rows: list[Row], others: list[Row]) -> list[Row]:
    """With other texts in the same towns and days. Only what is offered for the rows themselves is counted."""
    draw, days = random.Random(0), [row["day"] for row in rows]
    towns = [town for town, _count in Counter(row["municipality"] for row in rows).most_common() if town]
    added = [
        {"text": each["text"], "municipality": draw.choice(towns[:CROWDED_TOWNS]), "day": draw.choice(days)}
        for each in draw.sample(others, CROWD)
    ]
    return sorted(added + rows, key=lambda row: row["day"])


def events(rows: list[Row], encoder: Encoder | None) -> Figures:
    """All that the queue would list."""
    reports = [Report(row["text"], row["municipality"], row["day"]) for row in rows]
    listed = Gazetteer({report.municipality for report in reports} - {""})
    ranked = ranking.rank_earlier(fingerprints_of(reports, listed, encoder))
    return figures(rows, [[(match.row, match.is_likely) for match in matches] for matches in ranked])


def by_command(rows: list[Row]) -> list[Offer]:
    with TemporaryDirectory() as folder:
        with (path := Path(folder) / "reports.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["id", "text", "municipality", "received"])
            for number, row in enumerate(rows):
                table.writerow(
                    [number, row["text"], row["municipality"], date(2025, 1, 1) + timedelta(row["day"])]
                )
        command = ["-m", "petitions.config.cli", "manage", "triage", path, "--related", "--no-keywords"]
        output = subprocess.run([sys.executable, *command], check=True, stdout=subprocess.PIPE).stdout
    lines = map(json.loads, output.splitlines())
    return [[(int(name), name in line["likely"]) for name in line["related"]] for line in lines]


def figures(rows: list[Row], offers: list[Offer]) -> Figures:
    first, offered, covered, likely, all_likely = [], [], [], [], []
    for number, (row, offer) in enumerate(zip(rows, offers, strict=True)):
        if "event" not in row:
            continue
        same = {n for n in range(number) if row["event"] and rows[n].get("event") == row["event"]}
        likely += [n in same for n, is_likely in offer[:OFFERED] if is_likely]
        all_likely += [n in same for n, is_likely in offer if is_likely]
        if same:
            first.append(any(n in same for n, _is_likely in offer[:1]))
            offered.append(any(n in same for n, _is_likely in offer[:OFFERED]))
            covered.append(any(n in same and is_likely for n, is_likely in offer))
    return Figures(len(offered), np.mean(first), np.mean(offered), np.mean(covered), all_likely, likely)


def precedents(rows: list[Row], encoder: Encoder | None) -> str:
    """Each text against all the others."""
    fingerprints = fingerprints_of([Report(row["text"]) for row in rows], Gazetteer([]), encoder)
    index, same, served = ranking.Index(fingerprints), [], 0
    for number, fingerprint in enumerate(fingerprints):
        likeness = index.compare(fingerprint).likeness
        likeness[number] = 0
        closest = ranking.best_first(likeness, ranking.SIMILAR)[: ranking.NEIGHBOURS]
        labels = [rows[n]["label"] for n in closest]
        same += [
            labels[n] == rows[number]["label"] for n in ranking.precedents(likeness[closest].tolist(), labels)
        ]
        served += bool(labels)
    return f"{served / len(rows):.1%} of {len(rows)} texts get any, and {np.mean(same):.1%} share the label"


if __name__ == "__main__":
    main()

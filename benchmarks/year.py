"""A seeded year of an office, on real citizens' texts, through the real services.

    python -m benchmarks.year CORPORA [--reviewers accepting] [--model blend]

It prints a line a month. With careful reviewers it then sends in a poisoned batch. See `benchmarks.replay`.
"""

import argparse
import json
import os
import random
import tempfile
from pathlib import Path

from petitions.config.cli import set_up

HISTORY, MONTHS, A_MONTH = 200, 12, 450
COLUMNS = "Month | Model | True accuracy | Blind accuracy (interval, n) | Agreement | Automatic: right / sent"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, help="the folder that holds participativo/")
    parser.add_argument("--reviewers", choices=["careful", "accepting"], default="careful")
    parser.add_argument("--model", default="linear", help="default: %(default)s, which retrains in seconds")
    parser.add_argument("--blind", type=int, default=20, help="per cent reviewed blind (default: %(default)s)")
    parser.add_argument("--target", type=float, default=0.75, help="precision (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    rows = []
    for name in ("train", "test"):
        with (options.corpora / "participativo" / f"{name}.jsonl").open(encoding="utf-8") as lines:
            rows += [(row["text"], row["label"]) for row in map(json.loads, lines)]
    random.Random(options.seed).shuffle(rows)

    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith(("DATABASE_URL", "CELERY_", "EMAIL_"))]:
            del os.environ[name]
        os.environ.setdefault("TRIAGEM_ENCODER", "none")
        os.environ |= {"TRIAGEM_HOME": home, "TRIAGEM_MODEL": options.model}
        os.environ["DJANGO_SETTINGS_MODULE"] = "petitions.config.settings"
        set_up(migrating=True)
        play(rows, options)


def play(rows: list[tuple[str, str]], options: argparse.Namespace) -> None:
    from benchmarks.replay import Replay  # only once Django is set up
    from petitions.learning.evaluation.summaries import summarise

    careful = options.reviewers == "careful"
    areas = {label for _, label in rows}
    with Replay(areas, careful=careful, blind=options.blind, target=options.target, seed=options.seed) as office:
        office.import_history(rows[:HISTORY])
        office.retrain()
        print(f"| {COLUMNS} |\n|{'---|' * 6}")
        for number in range(MONTHS):
            month = office.month(rows[HISTORY + number * A_MONTH :][:A_MONTH])
            blind = month.reported
            print(
                f"| {number + 1} | {month.version} | {month.truth.value:.1%} "
                f"| {blind.value:.1%} ({blind.low:.0%} to {blind.high:.0%}, {blind.total}) "
                f"| {month.agreement.value:.1%} | {month.automatic.hits} / {month.automatic.total} |",
                flush=True,
            )
            office.retrain()
        print("\nAutomatic forwarding:", json.dumps(office.automation(), ensure_ascii=False))
        if careful:
            poison = rows[HISTORY + MONTHS * A_MONTH :]
            verdict = summarise(office.poison(poison))
            del verdict["areas"]
            print(f"After {len(poison)} poisoned labels:", json.dumps(verdict, ensure_ascii=False))


if __name__ == "__main__":
    main()

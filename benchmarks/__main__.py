"""Time the product as its users meet it, on both databases, and print a table."""

import argparse
import os
import platform
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import acts, comparison, crowd, exchange, launching, pages, sites
from benchmarks.timing import Figures, say

DATABASES = {"sqlite": "SQLite", "postgres": "Postgres"}
PARTS = ["idle", "pages", "acts", "commands", "exchange", "crowd"]
FULL = 100_000  # the size of the comparison and of the crowd's office, and the largest import


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run bench", description=__doc__)
    add = parser.add_argument
    add("corpora", type=Path, help="a folder with participativo/train.jsonl and test.jsonl")
    add("--sizes", type=int, nargs="+", default=[1_000, FULL], help="above 100000, only Postgres is timed")
    add("--databases", nargs="+", choices=DATABASES, default=list(DATABASES))
    add("--parts", nargs="*", choices=PARTS, default=PARTS, help="none: only build the offices, for --keep")
    add("--label-studio", action="store_true", help="install it from PyPI, and time the same work")
    add("--keep", type=Path, metavar="FOLDER", help="build the offices there, and use them again next time")
    options = parser.parse_args()
    if not (options.corpora / "participativo" / "train.jsonl").is_file():
        parser.error(f"{options.corpora} has no participativo/train.jsonl")
    if min(options.sizes) < 1_000:
        parser.error("the smallest size is 1000")
    return options


def ours(options: argparse.Namespace, work: Path, postgres: sites.KeptPostgres | None, size: int) -> Figures:
    figures: Figures = {}
    with sites.office(work, options.corpora.resolve(), postgres, size) as app:
        if "commands" in options.parts and size == min(options.sizes):
            figures |= launching.commands(app)
        if {"idle", "pages", "acts", "crowd"} & set(options.parts):
            figures |= launching.start(app)
        if "idle" in options.parts:
            figures |= launching.idle(app)
        if "pages" in options.parts:
            figures = pages.measure(app, options.corpora) | figures
        if "acts" in options.parts:
            figures |= acts.measure(app)
        if "crowd" in options.parts and size == FULL:
            figures |= crowd.measure(app, options.corpora)
    if "exchange" in options.parts and size <= FULL:
        with sites.installation(work / "exchange", postgres) as app:
            figures |= exchange.measure(app, options.corpora, size)
    return figures


def table(columns: dict[str, Figures]) -> str:
    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    rows = [["Work", *columns], ["---"] * (len(columns) + 1)]
    rows += [[name, *(figures.get(name, "") for figures in columns.values())] for name in names]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    options = arguments()
    columns: dict[str, Figures] = {}
    compared: dict[str, Figures] = {}

    def note(title: str, figures: Figures) -> None:
        columns[title] = figures
        say(f"{table({title: figures})}\nLoad average: {os.getloadavg()[0]:.1f}\n")

    with ExitStack() as stack:
        work = (options.keep or Path(stack.enter_context(TemporaryDirectory()))).resolve()
        work.mkdir(parents=True, exist_ok=True)
        work.chmod(0o711)  # Postgres may run as another user
        postgres = None
        if "postgres" in options.databases or options.label_studio:
            postgres = stack.enter_context(sites.KeptPostgres(work / "postgres"))
        for size in sorted(options.sizes):
            for name in options.databases:
                if size <= FULL or name == "postgres":
                    server = postgres if name == "postgres" else None
                    note(f"{DATABASES[name]}, {size:,}", ours(options, work, server, size))
        if postgres and options.label_studio:
            size = min(max(options.sizes), FULL)
            sides = {DATABASES[name]: name == "postgres" for name in options.databases}
            compared = comparison.measure(work, options.corpora.resolve(), postgres, sides, size)

    print(f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}.")
    print("Medians. In brackets: the slowest of the row's pages or queries, or the 95th percentile.\n")
    print(table(columns))
    if compared:
        print(f"\nThe median of {comparison.TURNS} turns, and how many times as fast as Label Studio.\n")
        print(table(compared))


main()

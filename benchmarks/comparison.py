"""Triagem beside Label Studio. They take turns, because a shared machine's speed drifts from minute to minute."""

import statistics
from functools import partial
from pathlib import Path
from urllib.parse import quote

from benchmarks import exchange, label_studio, pages, sites
from benchmarks.label_studio import EXPORT, IMPORT, WHOLE_PAGE
from benchmarks.people import HTMX, Person
from benchmarks.timing import Figures, medians, say

TURNS = 3
THEIRS = f"Label Studio {label_studio.VERSION}"


def measure(
    work: Path, corpora: Path, postgres: sites.KeptPostgres, ours: dict[str, bool], size: int
) -> dict[str, Figures]:
    """A column for each product. `ours` says of each of Triagem's whether it is on Postgres."""
    turns: dict[str, list[dict[str, float]]] = {name: [] for name in (*ours, THEIRS)}
    for turn in range(TURNS):
        export = turn == 0  # once, because Label Studio's takes many minutes
        for name, on_postgres in ours.items():
            turns[name].append(_triagem(work, corpora, postgres if on_postgres else None, size, export=export))
        turns[THEIRS].append(label_studio.measure(work, corpora, postgres, size, export=export))
        say("\n".join(f"{name}: {own[-1]}" for name, own in turns.items()))
    typical = {
        name: {row: statistics.median(turn[row] for turn in own if row in turn) for row in own[0]}
        for name, own in turns.items()
    }
    return {
        name: {row: f"{1000 * took:,.0f} ms, {typical[THEIRS][row] / took:.1f}×" for row, took in times.items()}
        for name, times in typical.items()
    }


def _triagem(
    work: Path, corpora: Path, postgres: sites.KeptPostgres | None, size: int, *, export: bool
) -> dict[str, float]:
    with sites.office(work, corpora, postgres, size) as app:
        sites.prepare_queue(app.start(), pages.TIMES + 5)
        prosecutor = Person(app.url, "prosecutor0")

        def page_and_total(query: str, headers: dict[str, str] | None = HTMX) -> None:
            prosecutor.get(f"/atendimentos/?{query}", headers)
            prosecutor.get(f"/atendimentos/total/?{query}&all=1", HTMX)

        lists = ["area=HEA", "area=EDU", "area=ENV", "channel=phone"]
        searches = [f"q={quote(words)}" for words in pages.WORDS]
        times = {
            pages.DECIDE: statistics.median(pages.decision_times(prosecutor)[0]),
            pages.LIST: statistics.median(medians(partial(page_and_total, query) for query in lists)),
            WHOLE_PAGE: statistics.median(medians(partial(page_and_total, query, None) for query in lists)),
            pages.SEARCH: statistics.median(medians((partial(page_and_total, query) for query in searches), 3)),
        }
    with sites.installation(work / "exchange", postgres) as app:
        table = exchange.prepare(app, corpora, size)
        times[IMPORT] = exchange.command(app, "import_petitions", table, "--create-areas")[0]
        return times | ({EXPORT: exchange.download(app)} if export else {})

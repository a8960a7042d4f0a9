"""A report is one measure of a selection, split by one dimension. Its figures come from a single query."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Count, QuerySet, Value

from petitions.ml.text import fold
from petitions.records.filters import NONE
from petitions.reports.dimensions import DIMENSIONS, PERIOD, stretches
from petitions.reports.measures import Measure, Tally
from petitions.reports.selection import Selection, received_between


@dataclass(frozen=True)
class Row:
    label: str
    filters: dict[str, str]  # those that narrow the report down to this row
    tally: Tally


@dataclass(frozen=True)
class Report:
    measure: Measure
    by: str
    heading: Any  # of the first column
    first: date
    last: date
    rows: list[Row]

    @property
    def total(self) -> Tally:
        total: Tally = Counter()
        for row in self.rows:
            total.update(row.tally)
        return total


def report(selection: Selection, measure: Measure, by: str, *, months: int | None = None) -> Report:
    first, last = selection.period(months or measure.months)
    petitions = selection.qs.filter(measure.population)
    if by == PERIOD:
        heading, parts = stretches(first, last)
        # A range of the index for each, which spares the database a sort and any sum on dates.
        tallies = _tallies(
            measure, [(petitions.filter(received_between(*part[:2])), Value(n)) for n, part in enumerate(parts)]
        )
        rows = [Row(part.label, days(*part[:2]), tallies[n]) for n, part in enumerate(parts)]
        return Report(measure, by, heading, first, last, rows)

    dimension = DIMENSIONS[by]
    name = dimension.namer()
    merged: dict[tuple[str, str], Tally] = defaultdict(Counter)
    if (first, last) != selection.span:  # otherwise a needless range would lure SQLite to the index by date
        petitions = petitions.filter(received_between(first, last))
    for key, tally in _tallies(measure, [(petitions, dimension.key)]).items():
        merged[name(key)].update(tally)
    rows = [Row(label, {by: value}, tally) for (value, label), tally in merged.items()]
    rows.sort(key=lambda row: (row.filters[by] == NONE, -row.tally["all"], fold(row.label)))
    return Report(measure, by, dimension.label, first, last, rows)


def days(first: date, last: date) -> dict[str, str]:
    return {"since": first.isoformat(), "until": last.isoformat()}


def _tallies(measure: Measure, parts: list[tuple[QuerySet, Any]]) -> dict[Any, Tally]:
    """Count each part's petitions, grouped by its expression."""
    counts = {"all": Count("*")} | {name: Count("pk", filter=q) for name, q in measure.counts().items()}
    # Prefixed, because some of these names are also fields.
    aggregates = {f"n_{name}": count for name, count in counts.items()}
    spread = {"hours": measure.hours} if measure.hours else {}
    queries = [
        petitions.annotate(row=key, **spread)
        .values("row", *spread)
        .annotate(**aggregates)
        .values_list("row", *spread, *aggregates)
        for petitions, key in parts
    ]
    tallies: dict[Any, Tally] = defaultdict(Counter)
    for key, *numbers in queries[0].union(*queries[1:], all=True) if queries else []:
        tally = tallies[key]
        if spread:
            hours = numbers.pop(0)
            tally[hours] = numbers[0]
        for name, number in zip(counts, numbers, strict=True):
            tally[name] += number
    return tallies

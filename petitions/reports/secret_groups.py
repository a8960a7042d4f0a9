"""Counting the secret petitions that a person cannot open, without singling any out (k-anonymity).

They are partitioned into groups of at least MIN_SIZE, by one dimension and by whole months. The partition ignores
the report's filters, and a report counts a group whole or not at all. So every figure, and every difference
between two figures of a measure, is made of whole groups.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from functools import cached_property
from typing import NamedTuple

from django.db.models import IntegerField, Value
from django.db.models.expressions import RawSQL
from django.utils import timezone

from petitions.reports.dimensions import MAX_MONTHS, MAX_YEARS, month_start
from petitions.reports.measures import Measure, Tally, add_up, sql_moment
from petitions.reports.selection import Selection, received_between

MIN_SIZE = 3

type Name = tuple[str, str]  # a row's filter value, and its label


class Cell(NamedTuple):
    """The cases of one month (or, long ago, one year) that share a value of the measure's `secret_by`."""

    start: date
    name: Name | None
    tally: Tally


@dataclass(frozen=True)
class Group:
    first: date
    last: date
    cells: list[Cell]
    name: Name | None = None  # None if it mixes several

    @cached_property
    def tally(self) -> Tally:
        return add_up(cell.tally for cell in self.cells)


def partition(selection: Selection, measure: Measure) -> list[Group]:
    if (oldest := selection.oldest_unreadable) is None:
        return []
    today, first = timezone.localdate(), date(oldest.year, 1, 1)
    years = [date(year, 1, 1) for year in range(max(first.year + 1, today.year - MAX_YEARS), today.year + 1)]
    months = [month_start(selection.newest, n) for n in range(1 - MAX_MONTHS, 13)]
    starts = sorted({first, *years, *(day for day in months if first < day <= today), today + timedelta(days=1)})

    by = measure.secret_by
    cases = measure.select(selection.unreadable)
    if measure.aliases:  # a range makes SQLite start the join from the index by date
        cases = cases.filter(received_between(date.min, date.max))
    tallies = measure.count(cases, _index_among(starts), measure.key(by) if by else Value(""))
    name = selection.namer(by) if by else lambda stored: None
    cells = [Cell(starts[n], name(stored), tally) for (n, stored), tally in tallies.items()]
    if _size(cells) < MIN_SIZE:  # too few to tell anything of, even their dates
        return [Group(min(selection.span[0], selection.newest), selection.newest, cells)] if cells else []

    # The coarsest cuts come first, so that the default period and whole years are the likeliest to be exact.
    default_period = [month_start(selection.newest, 1 - measure.months), starts[-1]] if measure.months else []
    groups = _split_at([Group(starts[0], date.max, cells)], default_period)
    return list(_split_at(_split_at(_split_by_name(groups), years), starts))


def _index_among(starts: list[date]) -> RawSQL:
    """Which interval a petition was received in. `TruncMonth` would call Python for each SQLite row."""
    # In SQL because the ORM takes longer to build fifty `When`s than the database takes to run them.
    branches = " ".join(f"WHEN received >= %s THEN {n}" for n in reversed(range(len(starts))))
    moments = [sql_moment(day, time.min) for day in reversed(starts)]
    return RawSQL(f"CASE {branches} ELSE 0 END", moments, IntegerField())


def _split_at(groups: Iterable[Group], days: list[date]) -> Iterator[Group]:
    """Cut before each day on which that leaves no side too small. An empty side is dropped."""
    for group in groups:
        for day in [day for day in days if group.first < day <= group.last]:
            before = [cell for cell in group.cells if cell.start < day]
            after = [cell for cell in group.cells if cell.start >= day]
            if not _is_too_small(before) and not _is_too_small(after):
                if before:
                    yield replace(group, last=day - timedelta(days=1), cells=before)
                group = replace(group, first=day, cells=after)
        if group.cells:
            yield group


def _split_by_name(groups: Iterable[Group]) -> Iterator[Group]:
    """Rare names are pooled. A pool that is too small would be the total less the rest, so it takes in more."""
    for group in groups:
        named: dict[Name | None, list[Cell]] = defaultdict(list)
        for cell in sorted(group.cells, key=lambda cell: (-cell.tally["all"], cell.start, cell.name or ())):
            named[cell.name].append(cell)
        pool: list[Cell] = []
        for name, cells in sorted(named.items(), key=lambda item: _size(item[1])):
            while cells and (_is_too_small(cells) or _is_too_small(pool)):
                pool.append(cells.pop())
            if cells:
                yield replace(group, cells=cells, name=name)
        if pool:
            yield replace(group, cells=pool)


def _size(cells: list[Cell]) -> int:
    return sum(cell.tally["all"] for cell in cells)


def _is_too_small(cells: list[Cell]) -> bool:
    return 0 < _size(cells) < MIN_SIZE

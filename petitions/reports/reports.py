"""A report is one measure of a selection, split by one dimension."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from petitions.ml.text import fold
from petitions.records.filters import NONE
from petitions.reports import secret_groups
from petitions.reports.dimensions import DIMENSIONS, PERIOD, split_period
from petitions.reports.measures import Measure, Tally, add_up
from petitions.reports.secret_groups import Group, Name
from petitions.reports.selection import Selection, received_between


@dataclass(frozen=True)
class Row:
    label: str
    filters: dict[str, str]  # those that narrow the report down to this row; none for the row of secret petitions
    tally: Tally


@dataclass(frozen=True)
class Report:
    measure: Measure
    by: str
    heading: Any  # of the first column
    first: date
    last: date
    rows: list[Row]
    left_out: int  # secret petitions that may match the filters, which are too fine to count them
    earliest: date  # the first day of a period that would take in everything

    @property
    def total(self) -> Tally:
        return add_up(row.tally for row in self.rows)


def report(selection: Selection, measure: Measure, by: str) -> Report:
    since, until = selection.period(measure.months)
    groups = secret_groups.partition(selection, measure)
    counted, left_out = _match(groups, selection, measure)
    first = min([max(since, selection.span[0]), *(group.first for group in counted)])
    last = max([min(until, selection.span[1]), *(group.last for group in counted if group.last < date.max)])

    cases, secret = selection.cases(measure), Row(_("Secret, not broken down"), {}, Counter())
    if by == PERIOD:
        heading, rows = _by_period(measure, cases, first, last, counted, secret)
    else:
        # A range makes SQLite start from the index by date. That suits a join, but not the backlog.
        if measure.aliases or first > selection.span[0] or last < selection.span[1]:
            cases = cases.filter(received_between(first, last))
        heading, rows = DIMENSIONS[by].label, _by_dimension(selection, measure, cases, by, counted, secret)
    earliest = min([selection.span[0], *(group.first for group in groups)])
    return Report(measure, by, heading, first, last, [*rows, secret] if secret.tally else rows, left_out, earliest)


def days(first: date, last: date) -> dict[str, str]:
    return {"since": first.isoformat(), "until": last.isoformat()}


def _match(groups: list[Group], selection: Selection, measure: Measure) -> tuple[list[Group], int]:
    """The groups that lie wholly within the filters, and the size of those that may lie partly within them."""
    since, until = selection.period(measure.months)
    counted, left_out = [], 0
    for group in groups:
        filters = selection.narrowed_by
        wanted = filters.pop(measure.secret_by, None) if group.name else None
        if group.name and wanted and str(getattr(wanted, "pk", wanted)) != group.name[0]:
            continue
        if not filters and since <= group.first and group.last <= until:
            counted.append(group)
        elif max(since, group.first) <= min(until, group.last):
            left_out += group.tally["all"]
    return counted, left_out


def _by_period(
    measure: Measure, cases: QuerySet, first: date, last: date, groups: list[Group], secret: Row
) -> tuple[Any, list[Row]]:
    heading, parts = split_period(first, last)
    tallies = measure.count_between(cases, [(part.first, part.last) for part in parts])
    rows = [
        Row(part.label, days(part.first, part.last), tally) for part, tally in zip(parts, tallies, strict=True)
    ]
    for group in groups:
        within = (
            row
            for row, part in zip(rows, parts, strict=True)
            if part.first <= group.first and group.last <= part.last
        )
        next(within, secret).tally.update(group.tally)
    return heading, rows


def _by_dimension(
    selection: Selection, measure: Measure, cases: QuerySet, by: str, groups: list[Group], secret: Row
) -> list[Row]:
    name = selection.namer(by)
    merged: dict[Name, Tally] = defaultdict(Counter)
    for (stored,), tally in measure.count(cases, measure.key(by)).items():
        merged[name(stored)].update(tally)
    for group in groups:
        (merged[group.name] if group.name and by == measure.secret_by else secret.tally).update(group.tally)
    rows = [Row(label, {by: value}, tally) for (value, label), tally in merged.items()]
    return sorted(rows, key=lambda row: (row.filters[by] == NONE, -row.tally["all"], fold(row.label)))

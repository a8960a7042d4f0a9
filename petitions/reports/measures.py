"""What each report counts, and how its columns follow from the counts."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal

from django.db.models import Func, IntegerField, Q
from django.utils.translation import gettext_lazy as _

from petitions.records.filters import CHECKED, conditions, corrected
from petitions.records.models import Source, State
from petitions.reports.dimensions import PERIOD

# How many petitions a row has in "all", in each of a measure's `counts`, and with each whole number of hours.
Tally = Counter[str | int]


@dataclass(frozen=True)
class Column:
    label: Any
    value: Callable[[Tally], float | None]
    kind: Literal["count", "share", "hours"] = "count"
    listed: dict[str, str] | None = None  # the list's filters that find what it counts


@dataclass(frozen=True)
class Measure:
    tab: Any
    title: Any
    note: Any
    population: Q
    dimensions: list[str]  # the first is shown first, and drilling down follows their order
    columns: list[Column]
    series: list[Column]  # stacked in the chart
    counts: Callable[[], dict[str, Q]] = dict
    hours: Func | None = None
    months: int | None = 12  # how far back it looks, unless told


class HoursUntil(Func):
    """Hours from receipt, rounded up. Django's own subtraction would call Python for every row of SQLite."""

    output_field = IntegerField()
    template = "(date_part('epoch', %(expressions)s)::bigint + 3599) / 3600"
    arg_joiner = " - "

    def __init__(self, end: str) -> None:
        super().__init__(end, "received")

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "(CAST((julianday(%(expressions)s)) * 86400 + 0.5 AS INTEGER) + 3599) / 3600"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") - julianday(", **extra)


def _count(label: Any, name: str, **listed: str) -> Column:
    return Column(label, lambda tally: tally[name], listed=listed or None)


def _share(label: Any, part: str, whole: str = "all") -> Column:
    return Column(label, lambda tally: tally[part] / tally[whole] if tally[whole] else None, "share")


def _percentile(label: Any, percent: int) -> Column:
    def value(tally: Tally) -> int | None:
        hours = sorted(key for key in tally if isinstance(key, int))
        reached = zip(hours, accumulate(tally[key] for key in hours), strict=True)
        return next((key for key, count in reached if 100 * count >= percent * tally["all"]), None)

    return Column(label, value, "hours")


def _conditions(*names: str, **others: Q) -> Callable[[], dict[str, Q]]:
    return lambda: {name: conditions()[name] for name in names} | others


_DEMAND = [
    _count(_("Validated by a prosecutor"), "validated", only="validated"),
    _count(_("Merely suggested"), "suggested", only="suggested"),
    Column(_("Not yet classified"), lambda tally: tally["all"] - tally["validated"] - tally["suggested"]),
]
_OVERDUE = _count(_("Past the deadline"), "overdue", only="overdue")
_MEDIAN = _percentile(_("Median"), 50)
_NINETY = _percentile(_("90% within"), 90)
_RETURNED = _share(_("Share returned"), "returned")
_CORRECTED = _share(_("Share corrected"), "corrected")
_BLIND = Q(source=Source.BLIND)
_USUAL = ["area", "comarca", "municipality", "channel"]

MEASURES = {
    "demand": Measure(
        tab=_("Demand"),
        title=_("Petitions received"),
        note=_(
            "Each petition counts once, under its main area. “Merely suggested” is an area that no prosecutor has "
            "confirmed: the model's, or one imported without review."
        ),
        population=Q(),
        dimensions=[PERIOD, *_USUAL, "unit"],
        counts=_conditions("validated", "suggested"),
        columns=[Column(_("Total"), lambda tally: tally["all"], listed={}), *_DEMAND],
        series=_DEMAND,
    ),
    "backlog": Measure(
        tab=_("Backlog"),
        title=_("Petitions still in triage"),
        note=_("As of now. A forwarded petition counts for its sender until the destination acknowledges it."),
        population=conditions()["open"],
        dimensions=["unit", "destination", *_USUAL, PERIOD],
        counts=_conditions("overdue", "unanswered", forwarded=Q(state=State.FORWARDED)),
        columns=[
            _count(_("In triage"), "all", only="open"),
            _count(_("Awaiting receipt"), "forwarded", state=State.FORWARDED),
            _OVERDUE,
            _count(_("Urgent and unanswered"), "unanswered", only="unanswered"),
        ],
        series=[Column(_("Within the deadline"), lambda tally: tally["all"] - tally["overdue"]), _OVERDUE],
        months=None,
    ),
    "validation": Measure(
        tab=_("Time to validation"),
        title=_("Time to validation"),
        note=_(
            "Calendar time from the arrival of a petition to the prosecutor's decision, rounded up to the hour. "
            "Those still waiting are under Backlog."
        ),
        population=conditions()["decided"],
        dimensions=[PERIOD, *_USUAL],
        hours=HoursUntil("validated_at"),
        columns=[_count(_("Petitions decided"), "all", only="decided"), _MEDIAN, _NINETY],
        series=[_MEDIAN],
    ),
    "receipt": Measure(
        tab=_("Time to receipt"),
        title=_("Time to receipt"),
        note=_(
            "Calendar time from the arrival of a petition until the destination unit acknowledged it, rounded up "
            "to the hour. Those still on their way are under Backlog."
        ),
        population=Q(state=State.RECEIVED, acknowledged_at__isnull=False),
        dimensions=[PERIOD, "unit", *_USUAL],
        hours=HoursUntil("acknowledged_at"),
        columns=[_count(_("Petitions acknowledged"), "all", state=State.RECEIVED), _MEDIAN, _NINETY],
        series=[_MEDIAN],
    ),
    "returns": Measure(
        tab=_("Returns"),
        title=_("Returned as misrouted"),
        note=_(
            "Of the petitions that a destination unit has acknowledged or returned, those returned at least once."
        ),
        population=Q(state=State.RECEIVED) | conditions()["returned"],
        dimensions=[*_USUAL, PERIOD],
        counts=_conditions("returned"),
        columns=[
            _count(_("Answered by the destination"), "all"),
            _count(_("Petitions returned"), "returned", only="returned"),
            _RETURNED,
        ],
        series=[_RETURNED],
    ),
    "corrections": Measure(
        tab=_("Corrections"),
        title=_("Clerk's area corrected"),
        note=_(
            "Of the petitions given an area by a clerk and then by a prosecutor, those where the two differ. In a "
            "blind review the prosecutor does not see the clerk's choice, so that figure is the fairer one."
        ),
        population=CHECKED,
        dimensions=[*_USUAL, PERIOD],
        counts=lambda: {
            "corrected": (differs := corrected()),
            "blind": _BLIND,
            "blind_corrected": _BLIND & differs,
        },
        columns=[
            _count(_("Petitions compared"), "all"),
            _count(_("Petitions corrected"), "corrected", only="corrected"),
            _CORRECTED,
            _count(_("Compared blind"), "blind"),
            _share(_("Share corrected blind"), "blind_corrected", "blind"),
        ],
        series=[_CORRECTED],
    ),
}

"""What each report counts, and how its columns follow from the counts."""

import math
import statistics
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, time
from itertools import accumulate
from typing import Any, Literal

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Case, Count, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from petitions.groups import facts
from petitions.learning.evaluation.accuracy import blind_decisions
from petitions.records.filters import CHECKED, conditions, corrected, local
from petitions.records.models import State
from petitions.records.parts import SUPERSEDED
from petitions.reports.dimensions import DIMENSIONS, PERIOD
from petitions.review.models import Decision
from petitions.routing.models import Forwarding

# How many cases a row has in "all", in each of a measure's `counts`, and with each whole number of hours.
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
    hours: Func | None = None  # instead of `counts`
    months: int | None = 12  # how far back it looks, unless told
    aliases: dict[str, Any] = field(default_factory=dict)  # that the other fields refer to
    keys: dict[str, Any] = field(default_factory=dict)  # dimensions not read from the petition as it is now
    secret_by: str = ""  # the one dimension, besides the period, by which secret petitions are split

    def select(self, petitions: QuerySet) -> QuerySet:
        return petitions.alias(**self.aliases).filter(self.population)

    def key(self, dimension: str) -> Any:
        return self.keys.get(dimension, DIMENSIONS[dimension].key)

    def count(self, cases: QuerySet, *keys: Any) -> dict[tuple, Tally]:
        """Group the cases by these expressions, and count each group."""
        counts = self.counts()
        return self._tallies(self._grouped(cases, keys, counts), counts)

    def count_between(self, cases: QuerySet, periods: list[tuple[date, date]]) -> list[Tally]:
        """Count each period as a range of the index by date, which needs no sort and no arithmetic on dates."""
        # Compiled once and repeated: the ORM would take longer to build twelve queries than they take to run.
        start, end = object(), object()
        within = cases.filter(received__gte=RawSQL("%s", [start]), received__lte=RawSQL("%s", [end]))
        counts, rows = self.counts(), []
        with suppress(EmptyResultSet), connection.cursor() as cursor:
            sql, template = self._grouped(within, [Value(0)], counts).query.sql_with_params()
            selects, params = [], []
            for n, (first, last) in enumerate(periods):
                bounds = {start: sql_moment(first, time.min), end: sql_moment(last, time.max)}
                selects.append(f"SELECT {n}, part.* FROM ({sql}) AS part")
                params += [bounds.get(param, param) for param in template]
            if selects:
                cursor.execute(" UNION ALL ".join(selects), params)
                rows = cursor.fetchall()
        tallies = self._tallies(rows, counts)
        return [tallies[n, 0] for n in range(len(periods))]

    def _grouped(self, cases: QuerySet, keys: Sequence[Any], counts: dict[str, Q]) -> QuerySet:
        """Rows of the keys, the hours if it measures them, the number of cases, and each of `counts`."""
        groups = {f"key_{n}": key for n, key in enumerate([*keys, self.hours] if self.hours else keys)}
        # Prefixed, because some of these names are also fields. A constant keeps the id out of SQLite's sort.
        totals = {f"n_{name}": Count(Value(1), filter=q) for name, q in counts.items()}
        return cases.values(**groups).annotate(n_all=Count("*"), **totals).values_list(*groups, "n_all", *totals)

    def _tallies(self, rows: Iterable[tuple], counts: Iterable[str]) -> dict[tuple, Tally]:
        tallies: dict[tuple, Tally] = defaultdict(Counter)
        names = ["all", *counts]
        for row in rows:
            if self.hours:
                tally = tallies[row[:-2]]
                tally[row[-2]] = row[-1]
                tally["all"] += row[-1]
            else:
                tallies[row[: -len(names)]].update(dict(zip(names, row[-len(names) :], strict=True)))
        return tallies


def add_up(tallies: Iterable[Tally]) -> Tally:
    total: Tally = Counter()
    for tally in tallies:
        total.update(tally)
    return total


def sql_moment(day: date, hour: time) -> Any:
    return connection.ops.adapt_datetimefield_value(local(day, hour))


class HoursUntil(Func):
    """Hours from receipt, rounded up. Django's own subtraction would call Python for every row of SQLite."""

    output_field = IntegerField()
    template = "(date_part('epoch', %(expressions)s)::bigint + 3599) / 3600"
    arg_joiner = " - "

    def __init__(self, end: Any) -> None:
        super().__init__(end, "received")

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "(CAST((julianday(%(expressions)s)) * 86400 + 0.5 AS INTEGER) + 3599) / 3600"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") - julianday(", **extra)


def _count(label: Any, name: str, **listed: str) -> Column:
    return Column(label, lambda tally: tally[name], listed=listed or None)


def _share(label: Any, part: str, whole: str = "all") -> Column:
    return Column(label, lambda tally: tally[part] / tally[whole] if tally[whole] else None, "share")


def _hours(label: Any, ranks: Callable[[int], list[int]]) -> Column:
    """The mean of the cases at these ranks, counted from 1. `ranks` is given the number of cases."""

    def value(tally: Tally) -> float | None:
        if not (hours := sorted(key for key in tally if isinstance(key, int))):
            return None
        cumulative = list(accumulate(tally[key] for key in hours))
        return statistics.mean(hours[bisect_left(cumulative, rank)] for rank in ranks(cumulative[-1]))

    return Column(label, value, "hours")


def _conditions(*names: str, **others: Q) -> Callable[[], dict[str, Q]]:
    return lambda: {name: query for name, query in conditions().items() if name in names} | others


_DEMAND = [
    _count(_("Validated by a prosecutor"), "validated", only="validated"),
    _count(_("Merely suggested"), "suggested", only="suggested"),
    Column(_("Not yet classified"), lambda tally: tally["all"] - tally["validated"] - tally["suggested"]),
]
_OVERDUE = _count(_("Past the deadline"), "overdue", only="overdue")
_MEDIAN = _hours(_("Median"), lambda size: [(size + 1) // 2, size // 2 + 1])
_NINETY = _hours(_("90% within"), lambda size: [math.ceil(size * 9 / 10)])
_RETURNED = _share(_("Share returned"), "returned")
_CORRECTED = _share(_("Share corrected"), "corrected")
# Also when the receiving unit has since corrected the area.
_BLIND = Q(pk__in=blind_decisions().values("petition"))
_FACTS = Column(_("Distinct facts"), lambda tally: tally["all"] - tally["repeats"])
_REPEATS = _count(_("Further reports of a fact"), "repeats")
_USUAL = ["area", "comarca", "municipality", "channel"]

# These join a petition to its forwardings, so a measure that has them counts forwardings.
_FORWARDINGS = {name: F(f"forwardings__{name}") for name in ("status", "origin", "ended")}
_FORWARDINGS |= {"sent_to": F("forwardings__destination"), "sent_as": F("forwardings__area")}
_DECISIONS = Decision.objects.filter(petition=OuterRef("pk"))
_FIRST_UNIT = Coalesce(
    Subquery(Forwarding.objects.filter(petition=OuterRef("pk")).order_by("pk").values("origin")[:1]),
    "unit",
    output_field=IntegerField(),
)
# A returned petition is decided again, which moves its `validated_at`.
_FIRST_DECIDED = Coalesce(
    Case(When(returns__gt=0, then=Subquery(_DECISIONS.filter(undo=None).order_by("pk").values("created")[:1]))),
    "validated_at",
)

MEASURES = {
    "demand": Measure(
        tab=_("Demand"),
        title=_("Petitions received"),
        note=_(
            "Each petition counts once, under its main area. “Merely suggested” is an area that no prosecutor has "
            "confirmed: the model's, or one imported without review."
        ),
        population=~Q(state__in=SUPERSEDED),
        dimensions=[PERIOD, *_USUAL, "unit"],
        counts=_conditions("validated", "suggested"),
        columns=[Column(_("Total"), lambda tally: tally["all"], listed={"only": "counted"}), *_DEMAND],
        series=_DEMAND,
        secret_by="area",
    ),
    "facts": Measure(
        tab=_("Facts"),
        title=_("Reports and facts"),
        note=_(
            "Reports that a prosecutor has grouped count as one fact, where the first of them counts. A secret "
            "petition always counts as a fact of its own."
        ),
        population=~Q(state__in=SUPERSEDED),
        dimensions=[PERIOD, *_USUAL, "unit"],
        counts=lambda: {"repeats": facts.is_repeat()},
        columns=[
            Column(_("Reports received"), lambda tally: tally["all"], listed={"only": "counted"}),
            _FACTS,
            _REPEATS,
        ],
        series=[_FACTS, _REPEATS],
        secret_by="area",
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
        secret_by="unit",
    ),
    "validation": Measure(
        tab=_("Time to validation"),
        title=_("Time to validation"),
        note=_(
            "Calendar time from the arrival of a petition to its first decision, rounded up to the hour. It "
            "counts for the unit that decided. Those still waiting are under Backlog."
        ),
        population=conditions()["decided"],
        dimensions=[PERIOD, *_USUAL, "unit"],
        keys={"unit": _FIRST_UNIT},
        hours=HoursUntil(_FIRST_DECIDED),
        columns=[_count(_("Petitions decided"), "all", only="decided"), _MEDIAN, _NINETY],
        series=[_MEDIAN],
    ),
    "receipt": Measure(
        tab=_("Time to receipt"),
        title=_("Time to receipt"),
        note=_(
            "Calendar time from the arrival of a petition until the destination unit acknowledged it, rounded up "
            "to the hour. A petition counts for each unit that acknowledged it. Those still on their way are "
            "under Backlog."
        ),
        aliases=_FORWARDINGS,
        population=Q(status=Forwarding.Status.RECEIVED),
        keys={"unit": F("sent_to"), "destination": F("sent_to")},
        dimensions=[PERIOD, "unit", *_USUAL],
        hours=HoursUntil("ended"),
        columns=[_count(_("Petitions acknowledged"), "all", state=State.RECEIVED), _MEDIAN, _NINETY],
        series=[_MEDIAN],
    ),
    "returns": Measure(
        tab=_("Returns"),
        title=_("Returned as misrouted"),
        note=_(
            "Of the forwardings that a destination unit has acknowledged or returned, those returned. Each counts "
            "for the unit that sent it, under the area that it was sent with."
        ),
        aliases=_FORWARDINGS,
        population=Q(status__in=[Forwarding.Status.RECEIVED, Forwarding.Status.RETURNED]),
        dimensions=[*_USUAL, "unit", "destination", PERIOD],
        keys={"area": F("sent_as"), "unit": F("origin"), "destination": F("sent_to")},
        secret_by="unit",
        counts=_conditions(returned=Q(status=Forwarding.Status.RETURNED)),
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
        keys={"unit": _FIRST_UNIT},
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

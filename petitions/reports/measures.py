"""What each report counts, and how its columns follow from the counts."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from django.db.models import Case, Count, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from petitions.records.filters import CHECKED, conditions, corrected
from petitions.records.models import Source, State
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
    hours: Func | None = None
    months: int | None = 12  # how far back it looks, unless told
    aliases: dict[str, Any] = field(default_factory=dict)  # that the other fields refer to
    keys: dict[str, Any] = field(default_factory=dict)  # dimensions not read from the petition as it is now
    secret_by: str = ""  # the one dimension, besides the period, by which secret petitions are split

    def select(self, petitions: QuerySet) -> QuerySet:
        return petitions.alias(**self.aliases).filter(self.population)

    def key(self, dimension: str) -> Any:
        return self.keys.get(dimension, DIMENSIONS[dimension].key)

    def count(self, parts: list[tuple[QuerySet, list[Any]]]) -> dict[tuple, Tally]:
        """Group each part by its expressions, and count them all in one query."""
        counts = {"all": Count("*")} | {name: Count("pk", filter=q) for name, q in self.counts().items()}
        # Prefixed, because some of these names are also fields.
        aggregates = {f"n_{name}": count for name, count in counts.items()}
        spread = {"hours": self.hours} if self.hours else {}
        queries = []
        for cases, expressions in parts:
            keys = {f"key_{n}": expression for n, expression in enumerate(expressions)} | spread
            queries.append(cases.values(**keys).annotate(**aggregates).values_list(*keys, *aggregates))
        tallies: dict[tuple, Tally] = defaultdict(Counter)
        for row in queries[0].union(*queries[1:], all=True) if queries else []:
            tally, numbers = tallies[row[: len(parts[0][1])]], row[-len(counts) :]
            tally.update(dict(zip(counts, numbers, strict=True)))
            if spread:
                tally[row[-len(counts) - 1]] = numbers[0]
        return tallies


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


def _hours(label: Any, statistic: Callable[[list[int]], float]) -> Column:
    def value(tally: Tally) -> float | None:
        hours = Counter({key: tally[key] for key in sorted(key for key in tally if isinstance(key, int))})
        return statistic(list(hours.elements())) if hours else None

    return Column(label, value, "hours")


def _conditions(*names: str, **others: Q) -> Callable[[], dict[str, Q]]:
    return lambda: {name: conditions()[name] for name in names} | others


_DEMAND = [
    _count(_("Validated by a prosecutor"), "validated", only="validated"),
    _count(_("Merely suggested"), "suggested", only="suggested"),
    Column(_("Not yet classified"), lambda tally: tally["all"] - tally["validated"] - tally["suggested"]),
]
_OVERDUE = _count(_("Past the deadline"), "overdue", only="overdue")
_MEDIAN = _hours(_("Median"), statistics.median)
_NINETY = _hours(_("90% within"), lambda hours: hours[math.ceil(len(hours) * 9 / 10) - 1])
_RETURNED = _share(_("Share returned"), "returned")
_CORRECTED = _share(_("Share corrected"), "corrected")
# Also when the receiving unit has since corrected the area.
_BLIND = Q(pk__in=Decision.objects.filter(source=Source.BLIND, undo=None).values("petition"))
_USUAL = ["area", "comarca", "municipality", "channel"]

# These join a petition to its forwardings, so a measure that has them counts forwardings.
_FORWARDINGS = {name: F(f"forwardings__{name}") for name in ("status", "origin", "sent", "ended")}
_FORWARDINGS["sent_to"] = F("forwardings__destination")
_DECISIONS = Decision.objects.filter(petition=OuterRef("pk"))
_AREA_WHEN_SENT = Subquery(_DECISIONS.filter(created__lte=OuterRef("sent")).order_by("-pk").values("area")[:1])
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
        population=Q(),
        dimensions=[PERIOD, *_USUAL, "unit"],
        counts=_conditions("validated", "suggested"),
        columns=[Column(_("Total"), lambda tally: tally["all"], listed={}), *_DEMAND],
        series=_DEMAND,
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
        keys={"area": _AREA_WHEN_SENT, "unit": F("origin"), "destination": F("sent_to")},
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

"""The ways to split a report into rows. Each is named after the filter that selects one of its rows."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from django.db.models import Case, F, When
from django.db.models.functions import Coalesce
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from petitions.office.models import Area, Unit
from petitions.records.filters import NONE
from petitions.records.models import Channel

PERIOD = "period"
MAX_DAYS = 31
MAX_MONTHS = 36
MAX_YEARS = 40

Names = dict[Any, tuple[Any, str]]  # a stored value -> the value that it counts under, and that one's name


class Dimension(NamedTuple):
    label: Any
    key: Any  # the expression to group by
    names: Callable[[], Names] = dict
    missing: Any = _("Not given")

    def namer(self) -> Callable[[Any], tuple[str, str]]:
        """From a stored value to its filter's value and its name."""
        names = self.names()

        def name(stored: Any) -> tuple[str, str]:
            value, label = names.get(stored, (stored, stored)) if stored else (NONE, self.missing)
            return str(value), str(label)

        return name


def _areas() -> Names:
    areas = Area.objects.order_by().in_bulk()
    successors = {code: areas[area.merged_into_id or code] for code, area in areas.items()}
    return {code: (successor.code, successor.name) for code, successor in successors.items()}


def _units() -> Names:
    return {pk: (pk, name) for pk, name in Unit.objects.order_by().values_list("pk", "name")}


def _channels() -> Names:
    return {value: (value, str(label)) for value, label in Channel.choices}


DIMENSIONS = {
    "area": Dimension(
        _("Area"), Case(When(outcome="", then=Coalesce("area", "suggested_area"))), _areas, _("No area")
    ),
    "comarca": Dimension(_("Comarca"), F("comarca"), missing=_("No comarca")),
    "municipality": Dimension(_("Municipality"), F("municipality")),
    "channel": Dimension(_("Channel"), F("channel"), _channels),
    "unit": Dimension(_("Unit"), F("unit"), _units),
    "destination": Dimension(_("Destination"), F("destination"), _units, _("Not forwarded")),
}


class Interval(NamedTuple):
    first: date
    last: date
    label: str


def split_period(first: date, last: date) -> tuple[Any, list[Interval]]:
    """A period as days, months or years, whichever gives a readable chart, and the word for one of them."""
    days, months = (last - first).days + 1, (last.year - first.year) * 12 + last.month - first.month + 1
    if days <= MAX_DAYS:
        each = (first + timedelta(days=n) for n in range(days))
        return _("Day"), [Interval(day, day, date_format(day, "j/b")) for day in each]
    if months <= MAX_MONTHS:
        starts = [month_start(first, n) for n in range(months + 1)]
        return _("Month"), list(_cut(first, last, starts, "b/Y"))
    # One mistyped year in an import must not make hundreds of rows: the first takes in all earlier ones.
    earliest = max(first.year, last.year - MAX_YEARS + 1)
    years = list(_cut(first, last, [date(year, 1, 1) for year in range(earliest, last.year + 2)], "Y"))
    if earliest > first.year:
        years[0] = Interval(first, years[0].last, f"{first.year}–{earliest}")
    return _("Year"), years


def month_start(day: date, months_later: int = 0) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_later, 12)
    return date(year, month + 1, 1)


def _cut(first: date, last: date, starts: list[date], label: str) -> Iterator[Interval]:
    for start, following in pairwise(starts):
        yield Interval(max(start, first), min(following - timedelta(days=1), last), date_format(start, label))

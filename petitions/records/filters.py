"""The one list of filters, shared by pages, statistics, exports and the API."""

from collections.abc import Collection
from datetime import date, datetime, time
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import F, Q, QuerySet
from django.db.models.lookups import In, IsNull
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.lib.compiled import compiled
from petitions.office.models import Area, Unit
from petitions.records.models import Channel, Petition, PetitionQuerySet, Source, State
from petitions.records.models.choices import OPEN
from petitions.records.models.petition import LISTED_AREA
from petitions.records.parts import SUPERSEDED
from petitions.records.search import newest, search

# The sources of an area that a prosecutor has validated.
VALIDATED_SOURCES = (Source.SEEN, Source.BLIND, Source.RECEIVER, Source.IMPORTED_REVIEWED)
VALIDATED = Q(source__in=VALIDATED_SOURCES)
# A clerk chose an area, and then a prosecutor did.
CHECKED = VALIDATED & Q(clerk_area__isnull=False, area__isnull=False)
_HAS_AREA = Q(area__isnull=False) | Q(outcome="", suggested_area__isnull=False)
_COUNTED = ~Q(state__in=SUPERSEDED)  # as the statistics of demand do

NONE = "-"  # as a filter's value, asks for the petitions that lack the field


def _labelled_conditions() -> dict[str, tuple[Any, Q]]:
    return {
        "open": (_("Still in triage"), Q(state__in=OPEN)),
        "urgent": (_("Urgent"), Q(urgent=True)),
        "overdue": (_("Overdue"), Q(state__in=OPEN, due__lt=timezone.localdate())),
        "priority": (_("With legal priority"), Q(priority__gt=0)),
        "secret": (_("Secret"), Q(secret=True)),
        "unscreened": (_("Not yet screened"), Q(screened=False)),
        "returned": (_("Returned"), Q(returns__gt=0)),
        "validated": (_("With a validated area"), VALIDATED & _COUNTED),
        "unvalidated": (_("Without a validated area"), ~VALIDATED),
        "suggested": (_("With a merely suggested area"), ~VALIDATED & _HAS_AREA & _COUNTED),
        "unanswered": (_("With an unanswered alert"), Q(escalate_at__isnull=False)),
        "decided": (_("Decided at triage"), Q(validated_at__isnull=False)),
        "counted": (_("Not split or withdrawn"), _COUNTED),
    }


def conditions() -> dict[str, Q]:
    return {name: query for name, (_label, query) in _labelled_conditions().items()}


def corrected() -> Q:
    """The prosecutor's area is not the clerk's. Areas that have been merged count as one."""
    families: dict[str, list[str]] = {}
    for code, successor in Area.objects.exclude(merged_into=None).values_list("code", "merged_into"):
        families.setdefault(successor, [successor]).append(code)
    same = Q(area=F("clerk_area"))
    for codes in families.values():
        same |= Q(area__in=codes, clerk_area__in=codes)
    return CHECKED & ~same


class DayFilter(filters.DateFilter):
    """A day of the office's calendar, as the first (`gte`) or the last (`lte`) of a range of moments."""

    def __init__(self, field_name: str, lookup_expr: str, **options: Any) -> None:
        super().__init__(field_name, lookup_expr, widget=forms.DateInput(attrs={"type": "date"}), **options)

    def filter(self, rows: QuerySet, day: date | None) -> QuerySet:
        return super().filter(rows, day and local(day, time.min if self.lookup_expr == "gte" else time.max))


class PetitionFilter(filters.FilterSet):
    base_filters: dict[str, filters.Filter] = {}  # django-filter fills it with those below

    q = filters.CharFilter(label=_("Search"), method="by_words", max_length=500)
    state = filters.ChoiceFilter(label=_("Status"), choices=State.choices, empty_label=_("Any"))
    area = filters.ModelChoiceFilter(
        label=_("Area"),
        queryset=Area.objects.all(),
        method="by_area",
        empty_label=_("Any"),
        null_label=_("No area"),
        null_value=NONE,
    )
    unit = filters.ModelChoiceFilter(
        label=_("Unit"), queryset=Unit.objects.filter(outside=False), empty_label=_("Any")
    )
    channel = filters.ChoiceFilter(label=_("Channel"), choices=Channel.choices, empty_label=_("Any"))
    comarca = filters.CharFilter(label=_("Comarca"), method="by_place", max_length=100)
    municipality = filters.CharFilter(label=_("Municipality"), method="by_place", max_length=100)
    destination = filters.ModelChoiceFilter(
        label=_("Destination"),
        queryset=Unit.objects.all(),
        empty_label=_("Any"),
        null_label=_("Not forwarded"),
        null_value=NONE,
    )
    since = DayFilter("received", "gte", label=_("From"))
    until = DayFilter("received", "lte", label=_("To"))
    only = filters.ChoiceFilter(
        label=_("Only"),
        method="by_condition",
        empty_label=_("Any"),
        choices=[
            *((name, label) for name, (label, _query) in _labelled_conditions().items()),
            ("corrected", _("With the clerk's area corrected")),
        ],
    )

    class Meta:
        model = Petition
        fields: list[str] = []

    def __init__(self, *args: Any, names: Collection[str] | None = None, **kwargs: Any) -> None:
        """Given `names`, it has only those filters, which makes it quicker to set up."""
        if names is not None:
            self.base_filters = {name: each for name, each in self.base_filters.items() if name in names}
        super().__init__(*args, **kwargs)

    def first(self, count: int, *, by_date: bool) -> PetitionQuerySet:
        """Of a valid filter: `qs`, or a part that holds its `count` newest petitions and is quicker to find."""
        values = dict(self.form.cleaned_data)
        words = values.pop("q", "")

        def among(ids: range) -> PetitionQuerySet:
            petitions = search(self.queryset, words, ids)
            for name, value in values.items():
                petitions = self.filters[name].filter(petitions, value)
            return petitions

        found = newest.ids(among, count, by_date=by_date) if words else None
        return self.qs if found is None else Petition.objects.filter(pk__in=found)

    def by_words(self, petitions: PetitionQuerySet, name: str, query: str) -> PetitionQuerySet:
        return search(petitions, query)

    def by_area(self, petitions: PetitionQuerySet, name: str, area: Area | str) -> PetitionQuerySet:
        """Its area or, while it has none, the suggested one. Areas merged into this one count as it."""
        if not isinstance(area, Area):
            return petitions.filter(IsNull(LISTED_AREA, True))
        return petitions.filter(In(LISTED_AREA, [area.code, *_merged_into(area.code)]))

    def by_place(self, petitions: PetitionQuerySet, name: str, place: str) -> PetitionQuerySet:
        return petitions.filter(**{name: "" if place == NONE else place})

    def by_condition(self, petitions: PetitionQuerySet, name: str, chosen: str) -> PetitionQuerySet:
        return petitions.filter(corrected() if chosen == "corrected" else conditions()[chosen])


@compiled
def _merged_into(code: str) -> QuerySet[Area, str]:
    return Area.objects.filter(merged_into=code).order_by().values_list("code", flat=True)


def local(day: date, hour: time) -> datetime:
    # The first and last days of the calendar overflow when they are converted to UTC.
    return timezone.make_aware(datetime.combine(min(max(day, date(1900, 1, 1)), date(9000, 1, 1)), hour))

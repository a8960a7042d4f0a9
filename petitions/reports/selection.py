"""Which petitions go into a report."""

from datetime import date, time
from functools import cache, cached_property
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.db.models.lookups import In
from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.office.models import Area, Municipality, User
from petitions.records.filters import NONE, PetitionFilter, local
from petitions.records.models import Petition
from petitions.records.models.petition import ANSWERED
from petitions.reports.dimensions import DIMENSIONS, month_start
from petitions.reports.measures import Measure

DATES = ("since", "until")


class Selection(PetitionFilter):
    """The list's filters, less those that would let someone who may not read learn a text from its counts."""

    q = state = only = None

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data, Petition.objects.countable_by(user))
        secret = Petition.objects.filter(secret=True)
        # No filter is ever applied to these: see `secret_groups`.
        self.unreadable = secret.exclude(pk__in=secret.visible_to(user).values("pk"))
        self.namer = cache(lambda dimension: DIMENSIONS[dimension].namer())

    @property
    def chosen(self) -> dict[str, str]:
        return {name: self.data[name] for name in self.filters if self.data.get(name)}

    @property
    def narrowed_by(self) -> dict[str, Any]:
        """The filters' values, except the dates."""
        return {name: value for name, value in self.form.cleaned_data.items() if value and name not in DATES}

    def cases(self, measure: Measure) -> QuerySet:
        """What the measure counts. The report applies the period itself, a month at a time."""
        cases = measure.select(self.queryset.filter(ANSWERED) if measure.aliases else self.queryset)
        for name, value in self.narrowed_by.items():
            if name in measure.keys:
                merged = value.merged.all() if isinstance(value, Area) else []
                wanted = [] if value == NONE else [each.pk for each in (value, *merged)]
                cases = cases.filter(In(measure.keys[name], wanted))
            else:
                cases = self.filters[name].filter(cases, value)
        return cases

    @cached_property
    def span(self) -> tuple[date, date]:
        """The first and last days on which anything that counts was received; today if nothing was."""
        return self._first_day("received"), self._first_day("-received")

    @cached_property
    def newest(self) -> date:
        """The span's last day, ignoring dates in the future, which are typing errors."""
        today = timezone.localdate()
        if self.span[1] <= today:
            return self.span[1]
        return self._first_day("-received", received__lte=local(today, time.max))

    @cached_property
    def oldest_unreadable(self) -> date | None:
        moment = self.unreadable.order_by("received").values_list("received", flat=True).first()
        return moment and timezone.localdate(moment)

    def period(self, months: int | None) -> tuple[date, date]:
        """The days asked for. With no first day given, the last `months` of them."""
        since, until = (self.form.cleaned_data[name] for name in DATES)
        if not months:
            return since or date.min, until or date.max
        end = min(until, self.span[1]) if until else self.newest
        return since or month_start(max(end, date(1900, 1, 1)), 1 - months), until or timezone.localdate()

    def _first_day(self, order: str, **filters: Any) -> date:
        moments = self.queryset.filter(**filters).values_list("received", flat=True)
        return timezone.localdate(moments.order_by(order).first())

    def offer_comarcas(self) -> None:
        """Make the form's comarca a list to choose from."""
        names = {*Municipality.objects.values_list("comarca", flat=True), self.data.get("comarca", "")}
        names -= {"", NONE}
        choices = [("", _("Any")), (NONE, _("No comarca")), *((name, name) for name in sorted(names))]
        self.form.fields["comarca"].widget = forms.Select(choices=choices)


def received_between(first: date, last: date) -> Q:
    return Q(received__range=(local(first, time.min), local(last, time.max)))

"""Which petitions go into a report."""

from datetime import date, time
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.office.models import Municipality, User
from petitions.records.filters import NONE, PetitionFilter, local
from petitions.records.models import Petition, PetitionQuerySet


class Selection(PetitionFilter):
    """The list's filters, less those that would let someone who may not read learn a text from its counts."""

    q = state = only = None

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data, Petition.objects.countable_by(user))

    @property
    def chosen(self) -> dict[str, str]:
        return {name: self.data[name] for name in self.filters if self.data.get(name)}

    @cached_property
    def span(self) -> tuple[date, date]:
        """The first and last days on which anything that counts was received; today if nothing was."""
        moments = self.queryset.values_list("received", flat=True)
        first, last = (timezone.localdate(moments.order_by(order).first()) for order in ("received", "-received"))
        return first, last

    def period(self, months: int | None) -> tuple[date, date]:
        """The days asked for, within the span. With no first day given, the last `months` of them."""
        since, until = (self.form.cleaned_data[name] for name in ("since", "until"))
        first, last = self.span
        until = min(until or last, last)
        if since is None and months and until > first:
            since = month_start(until, 1 - months)
        return max(since or first, first), until

    def by_first_day(self, petitions: PetitionQuerySet, name: str, day: date) -> PetitionQuerySet:
        """A report applies the period itself, a month at a time."""
        return petitions

    by_last_day = by_first_day

    def offer_comarcas(self) -> None:
        """Make the form's comarca a list to choose from."""
        names = {*Municipality.objects.values_list("comarca", flat=True), self.data.get("comarca", "")} - {
            "",
            NONE,
        }
        choices = [("", _("Any")), (NONE, _("No comarca")), *((name, name) for name in sorted(names))]
        self.form.fields["comarca"].widget = forms.Select(choices=choices)


def received_between(first: date, last: date) -> Q:
    return Q(received__range=(local(first, time.min), local(last, time.max)))


def month_start(day: date, months_later: int = 0) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_later, 12)
    return date(year, month + 1, 1)

from collections.abc import Iterable
from datetime import datetime

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office.models.ordering import Folded
from petitions.office.models.users import User


class Region(models.Model):
    """Comarcas that share a duty roster. Each belongs to one region at most."""

    name = models.CharField(_("name"), max_length=100, unique=True)
    comarcas = models.JSONField(_("comarcas"), default=list, blank=True)

    class Meta:
        ordering = [Folded("name")]

    def __str__(self) -> str:
        return self.name


class Shift(models.Model):
    """A period on a region's duty roster, or on the whole office's. Overlapping shifts are called by rank."""

    region = models.ForeignKey(Region, models.PROTECT, verbose_name=_("region"), null=True, blank=True)
    user = models.ForeignKey(User, models.CASCADE, verbose_name=_("prosecutor"))
    starts = models.DateTimeField(_("starts"))
    ends = models.DateTimeField(_("ends"))
    rank = models.PositiveSmallIntegerField(_("calling order"), default=1)

    class Meta:
        ordering = ["starts", "rank"]

    @classmethod
    def during(cls, starts: datetime, ends: datetime) -> list[Shift]:
        shifts = cls.objects.filter(starts__lte=ends, ends__gt=starts).order_by("rank", "pk")
        return list(shifts.select_related("region", "user__substitute"))

    @classmethod
    def on_duty(cls, moment: datetime | None = None) -> list[User]:
        """In any region. `roster.to_call` says who is called for one place."""
        moment = moment or timezone.now()
        return serving(cls.during(moment, moment), moment)


def serving(shifts: Iterable[Shift], moment: datetime) -> list[User]:
    """Who works these shifts at that moment, in their order. An absent prosecutor's goes to their substitute."""
    day = timezone.localdate(moment)
    acting = (shift.user.acting_on(day) for shift in shifts if shift.starts <= moment < shift.ends)
    return [person for person in dict.fromkeys(acting) if person]

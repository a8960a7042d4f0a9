"""The duty roster, which says who is told of an urgent petition at any hour."""

from datetime import datetime, timedelta
from itertools import chain, pairwise

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.lib.dates import format_datetime
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.models import Role, Shift, User

ADDED = audit.action("shift.added", _("Added a duty shift"))
REMOVED = audit.action("shift.removed", _("Removed a duty shift"))
ENDED = audit.action("shift.ended", _("Ended a duty shift early"))

WEEK = timedelta(days=7)
FURTHEST = timedelta(days=5 * 366)


@transaction.atomic
def add_shifts(user: User, shift: Shift, weeks: int = 1) -> None:
    """Add an unsaved shift, and the same one in each of the following weeks."""
    user.require(Role.MANAGER, Role.ADMINISTRATOR)
    if not User.objects.prosecutors().contains(shift.user):
        raise Refusal(_("Only an active prosecutor can be on duty."))
    if shift.ends <= shift.starts:
        raise Refusal(_("The shift must end after it starts."))
    if shift.ends <= timezone.now():
        raise Refusal(_("This shift is already over."))
    if shift.starts < timezone.now() - FURTHEST or shift.ends > timezone.now() + FURTHEST:
        raise Refusal(_("Check the year: a shift must lie within five years of today."))
    for week in range(weeks):
        # Added in local time, so that the hour holds where clocks change.
        starts, ends = (timezone.localtime(moment) + week * WEEK for moment in (shift.starts, shift.ends))
        saved, is_new = Shift.objects.get_or_create(user=shift.user, starts=starts, ends=ends, rank=shift.rank)
        if is_new:
            audit.record(user, ADDED, subject=_describe(saved))


@transaction.atomic
def remove_shift(user: User, shift: Shift) -> None:
    """One that has begun is cut short instead, so that the roster still shows who was on duty."""
    user.require(Role.MANAGER, Role.ADMINISTRATOR)
    now = timezone.now()
    if shift.starts > now:
        audit.record(user, REMOVED, subject=_describe(shift))
        shift.delete()
    elif shift.ends > now:
        shift.ends = now
        shift.save()
        audit.record(user, ENDED, subject=_describe(shift))


def uncovered() -> list[tuple[datetime, datetime]]:
    """The periods in which nobody is on duty, today and on the next six days."""
    now = timezone.now()
    midnight = timezone.localtime(now).replace(hour=0, minute=0, second=0, microsecond=0)
    horizon = midnight + WEEK  # not `now + WEEK`, which a week's shift that was just added misses by seconds
    shifts = Shift.objects.filter(ends__gt=now, starts__lt=horizon).values_list("starts", "ends")
    # Who is on duty changes only where a shift starts or ends, or at midnight, when an absence ends.
    changes = {*chain(*shifts), *(midnight + timedelta(days=day) for day in range(1, 8))}
    moments = [now, *sorted(moment for moment in changes if now < moment < horizon), horizon]
    periods: list[tuple[datetime, datetime]] = []
    for starts, ends in pairwise(moments):
        if not Shift.on_duty(starts):
            continues = periods and periods[-1][1] == starts
            periods.append((periods.pop()[0] if continues else starts, ends))
    return periods


def _describe(shift: Shift) -> str:
    return f"{shift.user}, {format_datetime(shift.starts)} – {format_datetime(shift.ends)}"

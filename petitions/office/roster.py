"""The duty roster, which says who is told of an urgent petition at any hour."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import chain, pairwise

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.lib.dates import format_datetime
from petitions.lib.errors import Refusal
from petitions.lib.names import name_key
from petitions.office import audit
from petitions.office.models import Region, Role, Shift, User
from petitions.office.models.roster import serving

ADDED = audit.action("shift.added", _("Added a duty shift"))
REMOVED = audit.action("shift.removed", _("Removed a duty shift"))
ENDED = audit.action("shift.ended", _("Ended a duty shift early"))
LOADED = audit.action("shift.loaded", _("Loaded a duty roster"))

WEEK = timedelta(days=7)
FURTHEST = timedelta(days=5 * 366)

type Period = tuple[datetime, datetime]


def to_call(comarcas: Iterable[str], *, exclude: Collection[int] = ()) -> list[User]:
    """Those on duty now for a place, in calling order: its region's people, then the whole office's.

    `comarcas` are the place's own and then those that stand in for it. If nobody is left, one other region is
    called, theirs first: going through them all would keep an unanswered alert from the managers for hours.
    """
    now = timezone.now()
    shifts = Shift.during(now, now)

    def people(region: Region | None) -> list[User]:
        own = (shift for shift in shifts if shift.region == region)
        return [person for person in serving(own, now) if person.pk not in exclude]

    if not any(shift.region for shift in shifts):
        return people(None)
    regions = list(Region.objects.all())
    by_comarca = {name_key(name): region for region in regions for name in region.comarcas}
    near = [by_comarca[key] for key in map(name_key, comarcas) if key in by_comarca]
    called = (people(near[0]) if near else []) + people(None)
    return list(dict.fromkeys(called)) or next(filter(None, map(people, near + regions)), [])


@transaction.atomic
def add_shifts(user: User, shift: Shift, weeks: int = 1) -> None:
    """Add an unsaved shift, and the same one in each of the following weeks."""
    user.require(Role.MANAGER, Role.ADMINISTRATOR)
    check(shift)
    for week in range(weeks):
        # Added in local time, so that the hour holds where clocks change.
        starts, ends = (timezone.localtime(moment) + week * WEEK for moment in (shift.starts, shift.ends))
        saved, is_new = Shift.objects.get_or_create(
            region=shift.region, user=shift.user, starts=starts, ends=ends, rank=shift.rank
        )
        if is_new:
            audit.record(user, ADDED, subject=_describe(saved))


def check(shift: Shift) -> None:
    if not shift.user.has_role(Role.PROSECUTOR) or shift.user.is_system:
        raise Refusal(_("Only an active prosecutor can be on duty."))
    if shift.ends <= shift.starts:
        raise Refusal(_("The shift must end after it starts."))
    if shift.ends <= timezone.now():
        raise Refusal(_("This shift is already over."))
    if shift.starts < timezone.now() - FURTHEST or shift.ends > timezone.now() + FURTHEST:
        raise Refusal(_("Check the year: a shift must lie within five years of today."))


def load(user: User, shifts: Iterable[Shift]) -> None:
    """Store checked shifts, in the caller's transaction.

    From now on each replaces whoever had the same region and rank, for its own hours only.
    """
    now, wanted = timezone.now(), {identity(shift): shift for shift in shifts}
    stored = list(Shift.objects.filter(ends__gt=now).select_related("region", "user"))
    periods: dict[tuple[int | None, int], list[Period]] = defaultdict(list)
    for shift in wanted.values():
        periods[shift.region_id, shift.rank].append((max(shift.starts, now), shift.ends))
    for shift in stored:
        if identity(shift) not in wanted:
            _cut(user, shift, periods[shift.region_id, shift.rank])
    known = set(map(identity, stored))
    added = Shift.objects.bulk_create(shift for key, shift in wanted.items() if key not in known)
    for region, count in Counter(shift.region for shift in added).items():
        audit.record(user, LOADED, subject=str(region or _("Whole office")), count=count)


def identity(shift: Shift) -> tuple[object, ...]:
    return shift.region_id, shift.user_id, shift.starts, shift.ends, shift.rank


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


def coming_week() -> list[Shift]:
    return Shift.during(timezone.now(), timezone.now() + WEEK)


def uncovered(region: Region | None = None, shifts: Sequence[Shift] | None = None) -> list[Period]:
    """When neither the region nor the whole office has anyone on duty, today and on the next six days."""
    now = timezone.now()
    midnight = timezone.localtime(now).replace(hour=0, minute=0, second=0, microsecond=0)
    horizon = midnight + WEEK  # not `now + WEEK`, which a week's shift that was just added misses by seconds
    own = [shift for shift in (coming_week() if shifts is None else shifts) if shift.region in (region, None)]
    # Who is on duty changes only where a shift starts or ends, or at midnight, when an absence ends.
    edges = chain.from_iterable((shift.starts, shift.ends) for shift in own)
    changes = {*edges, *(midnight + timedelta(days=day) for day in range(1, 8))}
    moments = [now, *sorted(moment for moment in changes if now < moment < horizon), horizon]
    periods: list[Period] = []
    for starts, ends in pairwise(moments):
        if not serving(own, starts):
            continues = periods and periods[-1][1] == starts
            periods.append((periods.pop()[0] if continues else starts, ends))
    return periods


def unattended() -> list[Region]:
    """The regions for which only another region's people would be called now."""
    now = timezone.now()
    shifts = Shift.during(now, now)
    return [
        region
        for region in Region.objects.all()
        if region.comarcas and not serving((each for each in shifts if each.region in (region, None)), now)
    ]


def _cut(user: User, shift: Shift, periods: list[Period]) -> None:
    """Take these periods out of a stored shift."""
    if (rest := list(_remainder(shift, periods))) != [(shift.starts, shift.ends)]:
        audit.record(user, REMOVED, subject=_describe(shift))
        shift.delete()
        for starts, ends in rest:
            shift.pk, shift.starts, shift.ends = None, starts, ends
            shift.save()
            audit.record(user, ADDED, subject=_describe(shift))


def _remainder(shift: Shift, periods: list[Period]) -> Iterator[Period]:
    free = shift.starts
    for starts, ends in sorted(periods):
        if free < starts < shift.ends:
            yield free, starts
        if starts < shift.ends:
            free = max(free, ends)
    if free < shift.ends:
        yield free, shift.ends


def _describe(shift: Shift) -> str:
    where = f" ({shift.region})" if shift.region else ""
    return f"{shift.user}{where}, {format_datetime(shift.starts)} – {format_datetime(shift.ends)}"

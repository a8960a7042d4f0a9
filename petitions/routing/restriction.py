"""Keeping a petition from a member of staff: one whom it names or complains of, or who recused themselves.

A complaint about staff is also secret, and goes to the unit that the administrator chose. Software only ever adds
an exclusion, and someone else releases it.
"""

from collections.abc import Collection, Iterable, Iterator

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit, staffing
from petitions.office.actors import SYSTEM, Actor
from petitions.office.mentions import Staff
from petitions.office.models import Role, Unit, User
from petitions.records import exclusions, history, parts, secrecy, states
from petitions.records.models import Exclusion, Petition, PetitionQuerySet, Reason, RestrictedRoute, State
from petitions.records.models.choices import OPEN
from petitions.routing import forwarding
from petitions.screening import alerts

RESTRICTED = audit.action("petition.restricted", _("Restricted it as a complaint about staff"))
RECUSED = audit.action("petition.recused", _("Recused themselves"))
RELEASED = audit.action("petition.released", _("Let a member of staff see it again"))
UPHELD = audit.action("petition.restriction_upheld", _("Kept the restriction"))

Ground = Exclusion.Ground

CONTEXT = 60  # characters on each side of a name


def check(petition: Petition, text: str, *, earlier: str = "", staff: Staff | None = None) -> None:
    """Restrict a locked petition if this text of it names staff.

    With the `earlier` wording of a corrected text, someone released stays so unless what is said of them changed.
    """
    if petition.state == State.HISTORY:
        return
    staff = staff or Staff()
    if named := passages_naming(staff, text):
        known = passages_naming(staff, earlier)
        released = set(petition.exclusions.filter(released=True).values_list("user", flat=True))
        unchanged = {pk for pk in released & named.keys() if set(named[pk]) <= set(known.get(pk, ()))}
        restrict(SYSTEM, petition, named.keys() - unchanged, Ground.NAMED)


def passages_naming(staff: Staff, text: str) -> dict[int, list[str]]:
    return {
        pk: [" ".join(text[max(0, start - CONTEXT) : end + CONTEXT].split()) for start, end in spans]
        for pk, spans in staff.named_in(text).items()
    }


def restrict(actor: Actor, petition: Petition, user_ids: Collection[int], ground: Ground, note: str = "") -> None:
    """The caller holds the petition's lock. Its history does not say who is concerned, as others will read it."""
    before = exclusions.in_force(petition) if user_ids else []
    if added := set(user_ids) - {each.user_id for each in before if each.restricts}:
        _exclude(petition, added, ground)
        history.log(actor, RESTRICTED, petition, note)
        secrecy.flag(actor, petition, Reason.STAFF)
        is_first = not any(each.restricts for each in before)
        _shut_out(petition, added, to_restricted_unit=is_first)


def lock_linked(petition: Petition) -> list[Petition]:
    """Those that it was split from or into, which hold the same words."""
    return parts.lock_all({each.pk for each in parts.originals_of(petition)} | parts.descendants([petition.pk]))


def inherit(original: Petition, part: Petition) -> None:
    """For a new petition made out of another, in the same unit. Whoever was released stays released."""
    rows = original.exclusions.values("user_id", "ground", "origin_id", "released")
    Exclusion.objects.bulk_create((Exclusion(petition=part, **row) for row in rows), ignore_conflicts=True)
    part.alerts.filter(user__in=exclusions.excluded_ids(part)).delete()


@transaction.atomic
def mark(user: User, petition_id: int, person: User, note: str = "") -> None:
    """Any reader may say whom a petition complains of, as when it only describes them."""
    petition = Petition.objects.visible_to(user).lock(petition_id)
    own = petition.exclusions.filter(user=person, released=False)
    if own.filter(ground=Ground.MARKED).exists():
        history.require_repeat(user, petition, RESTRICTED, UPHELD, note=note)
    elif own.filter(ground=Ground.NAMED).update(ground=Ground.MARKED):
        history.log(user, UPHELD, petition, note)
    else:
        restrict(user, petition, [person.pk], Ground.MARKED, note)
        for linked in lock_linked(petition):
            restrict(user, linked, [person.pk], Ground.MARKED)


@transaction.atomic
def recuse(user: User, petition_id: int, reason: str = "") -> None:
    """The law lets a prosecutor keep the reason to themselves."""
    if Exclusion.objects.filter(petition=petition_id, user=user, ground=Ground.RECUSED, released=False).exists():
        return
    petition = Petition.objects.visible_to(user).lock(petition_id)
    linked = [each for each in lock_linked(petition) if user.pk not in exclusions.excluded_ids(each)]
    for each in (petition, *linked):
        _exclude(each, [user.pk], Ground.RECUSED)
        history.log(user, RECUSED, each, reason if each is petition else "")
        if not _shut_out(each, [user.pk]) and user.has_role(Role.PROSECUTOR):
            raise Refusal(gettext("No other prosecutor could decide it. First ask an administrator to add one."))


@transaction.atomic
def release(user: User, petition_id: int, user_ids: Collection[int], reason: str) -> None:
    """For a namesake, a mere mention or a recusal by mistake. With the last complaint, the route ends too."""
    if own := Petition.objects.decidable_by(user).lock_if_any(petition_id):
        _release(user, own, user_ids, reason)
    elif not history.is_repeat(user, Petition.objects.known_to(user).lock(petition_id), RELEASED, note=reason):
        raise Http404  # unless their own release has just sent it back


@transaction.atomic
def release_stranded(user: User, petition_id: int, reason: str) -> None:
    """An administrator reads no petition, and so may release only one that no prosecutor could."""
    user.require(Role.ADMINISTRATOR)
    petition = Petition.objects.known_to(user).lock(petition_id)
    in_force = exclusions.in_force(petition)
    if in_force and _home_for(petition, in_force):
        raise Conflict(gettext("Nothing was saved: a prosecutor can now decide this petition."))
    _release(user, petition, [each.user_id for each in in_force], reason)


@transaction.atomic
def uphold(user: User, petition_id: int) -> None:
    """It does complain of those whom it names."""
    petition = Petition.objects.decidable_by(user).lock(petition_id)
    if petition.exclusions.filter(ground=Ground.NAMED, released=False).update(ground=Ground.MARKED):
        history.log(user, UPHELD, petition)
    elif not history.is_repeat(user, petition, UPHELD):
        raise Conflict(gettext("Nothing was saved: a colleague has already checked this restriction."))


def to_check(user: User) -> PetitionQuerySet:
    return Petition.objects.decidable_by(user).filter(pk__in=_unchecked().values("petition"))


def stranded(user: Actor) -> list[Petition]:
    """The petitions that wait, and are hidden from every prosecutor at work."""
    waiting = Petition.objects.known_to(user).filter(pk__in=_waiting_ids()).select_related("unit").order_by("pk")
    return [petition for petition in waiting if _home_for(petition, exclusions.in_force(petition)) is None]


def rehome() -> None:
    """People go on leave, change units and leave, so each waiting petition's unit is checked again."""
    for petition in Petition.objects.filter(pk__in=_waiting_ids()).select_related("unit", "destination"):
        if not all(exclusions.may_go_to(petition, unit) for unit in {petition.unit, petition.unit_to_act}):
            with transaction.atomic():
                if locked := Petition.objects.lock_if_any(petition.pk):
                    place(locked)


def place(petition: Petition, *, to_restricted_unit: bool = False) -> bool:
    """Leave or put the petition where someone can decide it. Return False if the office has nobody."""
    in_force = exclusions.in_force(petition)
    if petition.state == State.FORWARDED and (
        to_restricted_unit or not exclusions.may_go_to(petition, petition.unit_to_act)
    ):
        forwarding.call_back(petition)
    unit = _home_for(petition, in_force, to_restricted_unit=to_restricted_unit)
    # A unit cannot be the sender of what it has yet to receive.
    is_on_its_way = petition.state == State.FORWARDED and unit == petition.destination
    if unit and unit.pk != petition.unit_id and not is_on_its_way:
        forwarding.transfer(SYSTEM, petition, unit)
    return unit is not None


def _unchecked() -> QuerySet[Exclusion]:
    """Those that software added after triage, when no queue brings the petition to anyone."""
    late = Q(petition__validated_at__lt=F("created")) & ~Q(petition__state__in=OPEN)
    return Exclusion.objects.filter(late, ground=Ground.NAMED, released=False)


def _waiting_ids() -> set[int]:
    in_triage = Exclusion.objects.filter(released=False, petition__state__in=OPEN)
    return set((in_triage | _unchecked()).values_list("petition", flat=True))


def _exclude(petition: Petition, user_ids: Iterable[int], ground: Ground) -> None:
    Exclusion.objects.bulk_create(
        [Exclusion(petition=petition, user_id=pk, ground=ground, origin_id=petition.unit_id) for pk in user_ids],
        update_conflicts=True,
        update_fields=["ground", "origin", "created", "released"],
        unique_fields=["petition", "user"],
    )


def _release(user: User, petition: Petition, user_ids: Collection[int], reason: str) -> None:
    before = exclusions.in_force(petition)
    if not (ended := [each for each in before if each.user_id in user_ids]):
        history.require_repeat(user, petition, RELEASED, note=reason)
        return
    history.log_with_reason(user, RELEASED, petition, reason)
    Exclusion.objects.filter(pk__in=[each.pk for each in ended]).update(released=True)
    states.revise(petition)
    if not any(each.restricts for each in before if each not in ended):
        secrecy.end_restriction(user, petition)
        _send_back(user, petition, min(before, key=lambda each: each.created))


def _shut_out(petition: Petition, user_ids: Collection[int], *, to_restricted_unit: bool = False) -> bool:
    """Take the petition out of these people's hands. Return whether someone else can decide it."""
    was_told, _counts = petition.alerts.filter(user__in=user_ids).delete()
    if petition.claimed_by_id in user_ids:
        states.unclaim(petition)
    else:
        states.revise(petition)
    unit_id = petition.unit_id
    is_placed = place(petition, to_restricted_unit=to_restricted_unit)
    # It may have been they who acknowledged the alert. A move has already raised it again.
    if was_told and petition.urgent and (petition.is_open or petition.escalate_at) and petition.unit_id == unit_id:
        alerts.open_alert(petition)
    return is_placed


def _home_for(petition: Petition, in_force: list[Exclusion], *, to_restricted_unit: bool = False) -> Unit | None:
    excluded = {each.user_id for each in in_force}

    def preferred() -> Iterator[Unit | None]:
        if not to_restricted_unit:
            yield petition.unit
        chosen = RestrictedRoute.get().unit if in_force else None
        if any(each.restricts for each in in_force):
            yield from (chosen, petition.unit)
        yield from Unit.objects.filter(outside=False, members__covers__in=excluded)  # of their substitutes
        yield chosen

    return staffing.unit_to_decide(petition.unit, excluded, preferred())


def _send_back(user: User, petition: Petition, first: Exclusion) -> None:
    """To where it was before the first exclusion, unless it has been decided or received since."""
    moved_on = any(
        moment and moment > first.created for moment in (petition.validated_at, petition.acknowledged_at)
    )
    if petition.unit_id == first.origin_id or moved_on or petition.state == State.FORWARDED:
        return
    if staffing.has_decider(first.origin, exclusions.excluded_ids(petition)):
        forwarding.transfer(user, petition, first.origin)

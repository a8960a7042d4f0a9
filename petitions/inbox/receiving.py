"""Ending a forwarding: the destination receives or returns it, or staff hand it to an outside body."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.intake import amendment
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import Area, Role, User
from petitions.records import history
from petitions.records.models import Petition, PetitionQuerySet, Source, State
from petitions.review import labelling
from petitions.routing import forwarding
from petitions.screening import alerts
from petitions.suggestions import scoring

RECEIVED = audit.action("petition.received", _("Acknowledged receipt"))
RETURNED = audit.action("petition.returned", _("Returned it to the sender"))
HANDED_OFF = audit.action("petition.handed_off", _("Recorded the hand-off"))
HAND_OFF_UNDONE = audit.action("petition.hand_off_undone", _("Undid the hand-off"))

NUMBERED_WITHIN = timedelta(days=120)  # of the citizen's coming: the triage deadline and its longest extension
MAX_NUMBER = 200
COMMIT_DELAY = timedelta(seconds=2)  # an alert is dated a moment before pages can show it


def incoming(user: User) -> PetitionQuerySet:
    return Petition.objects.visible_to(user).filter(state=State.FORWARDED, destination__in=user.unit_ids)


def outgoing(user: User) -> PetitionQuerySet:
    return Petition.objects.visible_to(user).filter(state=State.FORWARDED, unit__in=user.unit_ids)


def to_hand_off(user: User) -> PetitionQuerySet:
    return outgoing(user).filter(destination__outside=True)


def unnumbered(user: User) -> PetitionQuerySet:
    """Recent ones only, since an office may never number them."""
    own = Petition.objects.visible_to(user).filter(state=State.RECEIVED, unit__in=user.unit_ids, redacted=False)
    # Not `external_id=None`, for which SQLite would go through every petition that has no number.
    recent = own.filter(received__gte=timezone.now() - NUMBERED_WITHIN)
    return recent.alias(number=Coalesce("external_id", Value(""))).filter(number="")


@transaction.atomic
def acknowledge(
    user: User, petition_id: int, area: Area | None = None, external_id: str = "", seen: datetime | None = None
) -> Petition:
    """Take the petition over, which stops the clock.

    `area` corrects the sender's, and `external_id` is the number that it was given in the official system.
    `seen` is when the person's page was made: an alert that was raised after it goes on.
    """
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if petition.state == State.RECEIVED and area in (None, petition.area):
        history.require_repeat(user, petition, RECEIVED)
        _number(user, petition, external_id)
        return petition
    _require_among(incoming(user), petition)
    _relabel(user, petition, area)
    unanswered = _has_unseen_alert(petition, seen)
    forwarding.mark_received(petition)
    history.log(user, RECEIVED, petition, unit=petition.unit.name)
    if unanswered:
        alerts.open_alert(petition)
    _number(user, petition, external_id)
    return petition


@transaction.atomic
def record_number(user: User, petition_id: int, external_id: str) -> None:
    """For a petition that was received before the official system had given it a number."""
    petition = Petition.objects.visible_to(user).filter(unit__in=user.unit_ids).lock(petition_id)
    if not external_id.strip():
        raise Refusal(_("Type the number first."))
    _number(user, petition, external_id)


@transaction.atomic
def correct_area(user: User, petition_id: int, area: Area) -> None:
    """For a petition that has been received, whose decision can no longer be undone. It stays where it is."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.decidable_by(user).filter(state=State.RECEIVED).lock(petition_id)
    if area == petition.area:
        history.require_repeat(user, petition, labelling.DECIDED)
    _relabel(user, petition, area)


@transaction.atomic
def return_to_sender(user: User, petition_id: int, reason: str, area: Area | None = None) -> Petition:
    """Put the petition back in the sender's queue. The clock has never stopped."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    _require_among(incoming(user), petition)
    history.log_with_reason(user, RETURNED, petition, reason, unit=petition.destination.name)
    _relabel(user, petition, area)
    forwarding.mark_returned(petition)
    scoring.rescore(petition)
    return petition


@transaction.atomic
def record_hand_off(user: User, petition_id: int, note: str = "", seen: datetime | None = None) -> Petition:
    """The petition has been delivered to an outside body, which stops the clock."""
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if petition.state == State.REFERRED:
        history.require_repeat(user, petition, HANDED_OFF, note=note)
        return petition
    _require_among(to_hand_off(user), petition)
    # A clerk cannot answer an alert.
    answers_alert = user.has_role(Role.PROSECUTOR) and not _has_unseen_alert(petition, seen)
    hand_off(user, petition, note, answers_alert=answers_alert)
    return petition


def hand_off(user: User, petition: Petition, note: str = "", *, answers_alert: bool = False) -> None:
    """For a caller who has locked a petition that is on its way to an outside body."""
    unanswered = petition.escalate_at and not answers_alert
    forwarding.mark_handed_off(petition)
    history.log(user, HANDED_OFF, petition, note, unit=petition.destination.name)
    if unanswered:
        alerts.open_alert(petition)


@transaction.atomic
def undo_hand_off(user: User, petition_id: int, reason: str) -> None:
    """It was recorded by mistake. The petition awaits delivery again, with the same deadline."""
    petition = Petition.objects.visible_to(user).filter(unit__in=user.unit_ids).lock(petition_id)
    if petition.state == State.REFERRED:
        history.log_with_reason(user, HAND_OFF_UNDONE, petition, reason)
        forwarding.undo_hand_off(petition)
    else:
        history.require_repeat(user, petition, HAND_OFF_UNDONE, note=reason)


def _require_among(petitions: PetitionQuerySet, petition: Petition) -> None:
    if not petitions.filter(pk=petition.pk).exists():
        raise Conflict(_("This petition is not waiting for you. It may have been recalled or received."))


def _has_unseen_alert(petition: Petition, seen: datetime | None) -> bool:
    """Raising an alert renews all its rows, while escalating it keeps the earlier ones."""
    if not petition.escalate_at:
        return False
    # A threat that is added while an alert is unanswered raises no new one.
    threats = petition.additions.exclude(urgent_reason="")
    if seen is None:  # a program, which may know the petition only as it was decided
        return threats.filter(created__gt=petition.validated_at or petition.created).exists()
    seen -= COMMIT_DELAY
    return (
        threats.filter(created__gt=seen).exists()
        or not petition.alerts.filter(pending=True, created__lte=seen).exists()
    )


def _number(user: User, petition: Petition, external_id: str) -> None:
    """Imports and the API find a petition by its number, so replacing one takes a correction of the record."""
    if (number := " ".join(external_id.split())) in ("", petition.external_id):
        return
    if petition.external_id:
        message = _("It already has the number %(number)s. To replace it, correct the record.")
        raise Conflict(message % {"number": petition.external_id})
    if len(number) > MAX_NUMBER or not number.isprintable():
        raise Refusal(_("That is not a number of the official system."))
    amendment.correct(user, petition, external_id=number)


def _relabel(user: User, petition: Petition, area: Area | None) -> None:
    if area and area.code != petition.area_id:
        labelling.record(user, petition, labelling.Choice(area), Source.RECEIVER)

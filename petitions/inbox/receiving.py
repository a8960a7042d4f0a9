"""The far end of a forwarding: a unit receives or returns it, or staff record a hand-off outside."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Conflict
from petitions.office import audit
from petitions.office.models import Area, Role, User
from petitions.records import history, states
from petitions.records.models import Petition, PetitionQuerySet, Source, State
from petitions.review import labelling
from petitions.routing import forwarding
from petitions.routing.models import Forwarding
from petitions.screening import alerts

RECEIVED = audit.action("petition.received", _("Acknowledged receipt"))
RETURNED = audit.action("petition.returned", _("Returned it to the sender"))
HANDED_OFF = audit.action("petition.handed_off", _("Recorded the hand-off"))


def incoming(user: User) -> PetitionQuerySet:
    return Petition.objects.visible_to(user).filter(state=State.FORWARDED, destination__in=user.unit_ids)


def outgoing(user: User) -> PetitionQuerySet:
    return Petition.objects.visible_to(user).filter(state=State.FORWARDED, unit__in=user.unit_ids)


def to_hand_off(user: User) -> PetitionQuerySet:
    return outgoing(user).filter(destination__outside=True)


@transaction.atomic
def acknowledge(user: User, petition_id: int, area: Area | None = None) -> Petition:
    """Take the petition over, which stops the clock. `area` corrects the sender's."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if petition.state == State.RECEIVED and area in (None, petition.area):
        return petition
    _require_among(incoming(user), petition)
    _correct(user, petition, area)
    unit = petition.destination
    forwarding.end_trip(petition, Forwarding.Status.RECEIVED)
    states.move(petition, State.RECEIVED, unit=unit, acknowledged_at=timezone.now())
    history.log(user, RECEIVED, petition, unit=unit.name)
    return petition


@transaction.atomic
def send_back(user: User, petition_id: int, reason: str, area: Area | None = None) -> Petition:
    """Put the petition back in the sender's queue. The clock has never stopped."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    _require_among(incoming(user), petition)
    history.log_with_reason(user, RETURNED, petition, reason, unit=petition.destination.name)
    _correct(user, petition, area)
    forwarding.end_trip(petition, Forwarding.Status.RETURNED)
    states.move(petition, State.WAITING, returns=petition.returns + 1, acknowledged_at=None, scored=False)
    if petition.urgent:
        alerts.sound(petition)
    return petition


@transaction.atomic
def record_hand_off(user: User, petition_id: int, note: str = "") -> Petition:
    """The petition has been delivered to an outside body, which stops the clock."""
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if petition.state == State.REFERRED:
        return petition
    _require_among(to_hand_off(user), petition)
    body = petition.destination
    forwarding.end_trip(petition, Forwarding.Status.HANDED_OFF)
    states.move(petition, State.REFERRED, destination=body, acknowledged_at=timezone.now())
    history.log(user, HANDED_OFF, petition, note, unit=body.name)
    return petition


def _require_among(petitions: PetitionQuerySet, petition: Petition) -> None:
    if not petitions.filter(pk=petition.pk).exists():
        raise Conflict(gettext("This petition is not waiting for you. It may have been recalled or received."))


def _correct(user: User, petition: Petition, area: Area | None) -> None:
    if area and area.code != petition.area_id:
        labelling.record(user, petition, labelling.Choice(area), Source.RECEIVER)

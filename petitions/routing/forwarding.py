"""Sending a decided petition on, and each way in which a forwarding ends. Callers hold the petition's lock.

This is the only writer of `unit`, `destination`, `returns` and `acknowledged_at`.
"""

from collections.abc import Sequence

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office import audit
from petitions.office.actors import SYSTEM, Actor, account_of
from petitions.office.models import Unit
from petitions.records import history, states
from petitions.records.models import Petition, State
from petitions.routing.models import Forwarding
from petitions.routing.rules import Route, routes_for
from petitions.screening import alerts

FORWARDED = audit.action("petition.forwarded", _("Forwarded"))
KEPT = audit.action("petition.kept", _("Stayed with the unit"))
TRANSFERRED = audit.action("petition.transferred", _("Moved it to another unit"))
CALLED_BACK = audit.action("petition.called_back", _("Called it back to the queue"))

Status = Forwarding.Status


def route_of(petition: Petition) -> Route | None:
    if petition.area is None:
        return None
    code = petition.area.merged_into_id or petition.area.code  # its rules have moved with it
    return routes_for(petition, [code])[code]


def current_destination(petition: Petition) -> int | None:
    """The unit that a decided petition is going to, or has stayed with. None while that is still to be chosen."""
    return petition.destination_id or (None if petition.is_open else petition.unit_id)


def dispatch(actor: Actor, petition: Petition) -> None:
    follow(actor, petition, route_of(petition))


def follow(actor: Actor, petition: Petition, route: Route | None) -> None:
    """With no route, the petition is validated where it is."""
    if route:
        send(actor, petition, route.unit, drawn_among=route.drawn_among, assumed=route.assumed_comarca)
    else:
        states.move(petition, State.VALIDATED)


def send(
    actor: Actor,
    petition: Petition,
    unit: Unit,
    *,
    drawn_among: Sequence[Unit] = (),
    assumed: str = "",
    note: str = "",
) -> None:
    """`assumed` is the comarca by which it was routed for want of a municipality."""
    draw = [candidate.name for candidate in drawn_among]
    if unit.pk == petition.unit_id:
        states.move(petition, State.VALIDATED)
        history.log(actor, KEPT, petition, note, unit=unit.name, draw=draw, assumed=assumed)
        return
    Forwarding.objects.create(
        petition=petition,
        origin_id=petition.unit_id,
        destination=unit,
        area_id=petition.area_id,
        drawn_among=[candidate.pk for candidate in drawn_among],
        sent_by=account_of(actor),
    )
    states.move(petition, State.FORWARDED, destination=unit)
    history.log(actor, FORWARDED, petition, note, unit=unit.name, draw=draw, assumed=assumed)
    if petition.urgent and not unit.outside:
        alerts.open_alert(petition, sender=account_of(actor))


def transfer(actor: Actor, petition: Petition, unit: Unit, note: str = "") -> None:
    """Make another unit answer for the petition at once. Its state and its clock stay as they are."""
    states.unclaim(petition, unit=unit)
    history.log(actor, TRANSFERRED, petition, note, unit=unit.name)
    if petition.urgent and (petition.is_open or petition.escalate_at):
        alerts.open_alert(petition)


def call_back(petition: Petition) -> None:
    """Return a forwarded petition to the queue, as its destination must not have it. An earlier receipt stands."""
    _end(petition, Status.RECALLED)
    states.move(petition, State.WAITING, destination=None)
    history.log(SYSTEM, CALLED_BACK, petition)
    if petition.urgent:
        alerts.open_alert(petition)


def recall(petition: Petition) -> None:
    """End any forwarding under way. The caller makes the next move."""
    _end(petition, Status.RECALLED)
    petition.change(destination=None)


def mark_received(petition: Petition) -> None:
    _end(petition, Status.RECEIVED)
    now = timezone.now()
    states.move(petition, State.RECEIVED, unit=petition.destination, destination=None, acknowledged_at=now)


def mark_handed_off(petition: Petition) -> None:
    _end(petition, Status.HANDED_OFF)
    states.move(petition, State.REFERRED, acknowledged_at=timezone.now())


def undo_hand_off(petition: Petition) -> None:
    """A receipt by an earlier unit still stands, unless the petition was returned after it."""
    petition.forwardings.filter(status=Status.HANDED_OFF).update(status=Status.SENT, ended=None)
    last = petition.forwardings.filter(status__in=[Status.RECEIVED, Status.RETURNED]).order_by("pk").last()
    received = last.ended if last and last.status == Status.RECEIVED else None
    states.move(petition, State.FORWARDED, acknowledged_at=received)


def mark_returned(petition: Petition) -> None:
    _end(petition, Status.RETURNED)
    states.move(petition, State.WAITING, destination=None, returns=petition.returns + 1, acknowledged_at=None)
    if petition.urgent:
        alerts.open_alert(petition)


def _end(petition: Petition, status: Status) -> None:
    petition.forwardings.filter(status=Status.SENT).update(status=status, ended=timezone.now())
    alerts.close_alert(petition)

"""Sending a decided petition on, and how that trip ends. Callers hold the petition's lock."""

from collections.abc import Sequence

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office import audit
from petitions.office.actors import Actor, account_of
from petitions.office.models import Unit
from petitions.records import history, states
from petitions.records.models import Petition, State
from petitions.routing.models import Forwarding
from petitions.routing.rules import Route, routes_for
from petitions.screening import alerts

FORWARDED = audit.action("petition.forwarded", _("Forwarded"))
KEPT = audit.action("petition.kept", _("Stayed with the unit"))


def route_of(petition: Petition) -> Route | None:
    if petition.area is None:
        return None
    code = petition.area.merged_into_id or petition.area.code  # its rules have moved with it
    return routes_for(petition, [code])[code]


def dispatch(actor: Actor, petition: Petition) -> None:
    """Follow the rules. With none that applies, the petition is validated where it is."""
    if route := route_of(petition):
        send(actor, petition, route.unit, drawn_among=route.drawn_among)
    else:
        states.move(petition, State.VALIDATED)


def send(
    actor: Actor, petition: Petition, unit: Unit, *, drawn_among: Sequence[Unit] = (), note: str = ""
) -> None:
    draw = [candidate.name for candidate in drawn_among]
    if unit.pk == petition.unit_id:
        states.move(petition, State.VALIDATED)
        history.log(actor, KEPT, petition, note, unit=unit.name, draw=draw)
        return
    Forwarding.objects.create(
        petition=petition,
        origin_id=petition.unit_id,
        destination=unit,
        drawn_among=[candidate.pk for candidate in drawn_among],
        sent_by=account_of(actor),
    )
    states.move(petition, State.FORWARDED, destination=unit)
    history.log(actor, FORWARDED, petition, note, unit=unit.name, draw=draw)
    if petition.urgent and not unit.outside:
        alerts.sound(petition, sender=account_of(actor))


def end_trip(petition: Petition, status: Forwarding.Status) -> None:
    trip = Forwarding.objects.filter(petition=petition, status=Forwarding.Status.SENT)
    trip.update(status=status, ended=timezone.now())
    petition.change(destination=None)
    alerts.silence(petition)

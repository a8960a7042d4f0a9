"""Sending a decided petition on, and how that trip ends. Callers hold the petition's lock."""

from collections.abc import Sequence

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.intake import alerts, history
from petitions.intake.models import Petition, State
from petitions.office import audit
from petitions.office.models import Unit, User
from petitions.routing.models import Forwarding
from petitions.routing.rules import Route, routes_for

FORWARDED = audit.action("petition.forwarded", _("Forwarded"))
KEPT = audit.action("petition.kept", _("Stayed with the unit"))


def route_of(petition: Petition) -> Route | None:
    if petition.area is None:
        return None
    code = petition.area.merged_into_id or petition.area.code  # its rules have moved with it
    return routes_for(petition, [code])[code]


def dispatch(user: User | None, petition: Petition) -> None:
    """Follow the rules. With none that applies, the petition is validated where it is."""
    if route := route_of(petition):
        send(user, petition, route.unit, drawn_among=route.drawn_among)
    else:
        petition.move(State.VALIDATED)


def send(
    user: User | None, petition: Petition, unit: Unit, *, drawn_among: Sequence[Unit] = (), note: str = ""
) -> None:
    draw = [candidate.name for candidate in drawn_among]
    if unit.pk == petition.unit_id:
        petition.move(State.VALIDATED)
        history.log(user, KEPT, petition, note, unit=unit.name, draw=draw)
        return
    Forwarding.objects.create(
        petition=petition,
        origin_id=petition.unit_id,
        destination=unit,
        drawn_among=[candidate.pk for candidate in drawn_among],
        sent_by=user,
    )
    petition.move(State.FORWARDED, destination=unit)
    history.log(user, FORWARDED, petition, note, unit=unit.name, draw=draw)
    if petition.urgent and not unit.outside:
        alerts.sound(petition, sender=user)


def end_trip(petition: Petition, status: Forwarding.Status) -> None:
    trip = Forwarding.objects.filter(petition=petition, status=Forwarding.Status.SENT)
    trip.update(status=status, ended=timezone.now())
    petition.change(destination=None)
    alerts.silence(petition)

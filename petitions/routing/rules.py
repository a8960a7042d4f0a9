"""From comarca and area to a destination."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from petitions.lib.compiled import compiled
from petitions.lib.names import find_place
from petitions.office.models import Unit
from petitions.office.places import comarca_of, comarcas
from petitions.office.staffing import has_decider
from petitions.records import exclusions
from petitions.records.models import Petition
from petitions.routing.models import Forwarding, Rule


class Place(NamedTuple):
    comarca: str  # blank if it is none of the office's
    is_assumed: bool = False  # the petition has no municipality, so this is its desk's


@dataclass(frozen=True)
class Route:
    unit: Unit
    comarca: str = ""  # of the rule that applied; blank for any
    area: str | None = None  # likewise
    drawn_among: Sequence[Unit] = ()
    returned_by: Unit | None = None  # where a more specific rule leads, passed over as it returned the petition
    dead_end: bool = False  # the return left no other unit to send it to, so a person must choose
    barred: Unit | None = None  # where the rules lead, passed over as nobody there may see the petition
    restricted: bool = False  # a complaint about staff, which no rule sends on
    assumed_comarca: str = ""  # its desk's, if the rules were given that for want of a municipality

    @cached_property
    def why(self) -> str:
        if self.restricted:
            return _("a complaint about staff stays with this unit")
        if self.barred:
            return _("no prosecutor of %(unit)s may act on it") % {"unit": self.barred}
        if self.dead_end:
            return _("%(unit)s returned it: you will choose the destination") % {"unit": self.returned_by}
        if self.comarca:
            rule = _("rule for this area in %(comarca)s") if self.area else _("general rule of %(comarca)s")
        else:
            rule = _("rule for this area") if self.area else _("fallback rule")
        reason = rule % {"comarca": self.comarca}
        if self.comarca and self.assumed_comarca:
            reason = _("%(rule)s, an assumed comarca") % {"rule": reason}
        if self.returned_by:
            reason = _("%(rule)s, since %(unit)s returned it") % {"rule": reason, "unit": self.returned_by}
        if self.drawn_among:
            reason = _("%(rule)s, drawn among %(count)s units") % {"rule": reason, "count": len(self.drawn_among)}
        return reason


class RuleBook:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._units: dict[tuple[str, str | None], set[Unit]] = defaultdict(set)
        for rule in rules:
            if rule.unit.active:
                self._units[rule.comarca, rule.area_id].add(rule.unit)
        self.areas = {area for _comarca, area in self._units}

    def route(self, comarca: str, area: str, *, seed: int = 0, avoid: Collection[int] = ()) -> Route | None:
        """The most specific rule wins, and an area is more specific than a comarca."""
        for key in ((comarca, area), ("", area), (comarca, None), ("", None)):
            units = [unit for unit in self._units.get(key, ()) if unit.pk not in avoid]
            if units:
                # Rendezvous hashing: the order depends on the petition's seed alone, so the preview, the
                # decision and a decision made again after an undo all see the same draw.
                units.sort(key=lambda unit: hashlib.sha256(f"{seed}:{unit.pk}".encode()).digest())
                return Route(units[0], key[0], key[1], units if len(units) > 1 else [])
        return None


def routes_for(petition: Petition, areas: Iterable[str], place: Place | None = None) -> dict[str, Route | None]:
    """Where the petition would go under each area. It never goes back to a unit that returned it.

    It stays where it is if it is a complaint about staff, or if all of the destination's prosecutors are recused.
    """
    in_force = exclusions.in_force(petition)
    if any(each.restricts for each in in_force):
        return dict.fromkeys(areas, Route(petition.unit, restricted=True))
    comarca, is_assumed = place or place_of(petition)
    book = RuleBook(_rules_in(comarca))
    avoid = _returned_by(petition) if petition.returns else set()

    def route_for(area: str) -> Route | None:
        usual = book.route(comarca, area, seed=petition.lot)
        if usual is None or usual.unit.pk not in avoid:
            return usual
        other = book.route(comarca, area, seed=petition.lot, avoid=avoid)
        if other and (other.comarca, other.area) == (usual.comarca, usual.area):
            return other  # another unit of the same draw
        if other and other.unit.pk != petition.unit_id:
            return replace(other, returned_by=usual.unit)
        return Route(petition.unit, returned_by=usual.unit, dead_end=True)

    # Most areas have no rule of their own, and share one route.
    general = cache(lambda: route_for(""))
    routes = {area: route_for(area) if area in book.areas else general() for area in areas}
    if recused := {each.user_id for each in in_force}:
        units = {route.unit for route in routes.values() if route and not route.unit.outside}
        barred = {unit for unit in units if not has_decider(unit, recused)}
        routes |= {
            area: Route(petition.unit, barred=route.unit)
            for area, route in routes.items()
            if route and route.unit in barred
        }
    if is_assumed:
        return {area: route and replace(route, assumed_comarca=comarca) for area, route in routes.items()}
    return routes


@compiled
def _rules_in(comarca: str) -> QuerySet[Rule]:
    return Rule.objects.filter(comarca__in=[comarca, ""]).select_related("unit")


def _returned_by(petition: Petition) -> set[int]:
    return set(
        petition.forwardings.filter(status=Forwarding.Status.RETURNED).values_list("destination", flat=True)
    )


def has_place(petition: Petition) -> bool:
    return bool(petition.municipality or petition.comarca)


def place_of(petition: Petition) -> Place:
    """The comarca of its municipality today, or the one that it was imported with, or else its desk's."""
    if not has_place(petition):
        comarca = comarca_of(petition.unit.municipality)
        return Place(comarca, is_assumed=bool(comarca))
    imported = petition.comarca
    return Place(comarca_of(petition.municipality) or (imported and find_place(imported, comarcas())) or "")

"""From comarca and area to a destination."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from petitions.office.models import Municipality, Unit
from petitions.office.places import comarcas, find_place
from petitions.records.models import Petition
from petitions.routing.models import Forwarding, Rule


@dataclass(frozen=True)
class Route:
    unit: Unit
    comarca: str  # of the rule that applied; blank for any
    area: str | None  # likewise
    drawn_among: list[Unit]

    @property
    def why(self) -> str:
        if self.comarca:
            rule = _("rule for this area in %(comarca)s") if self.area else _("general rule of %(comarca)s")
        else:
            rule = _("rule for this area") if self.area else _("fallback rule")
        reason = rule % {"comarca": self.comarca}
        if self.drawn_among:
            return _("%(rule)s, drawn among %(count)s units") % {
                "rule": reason,
                "count": len(self.drawn_among),
            }
        return reason


class RuleBook:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._units: dict[tuple[str, str | None], set[Unit]] = defaultdict(set)
        for rule in rules:
            if rule.unit.active:
                self._units[rule.comarca, rule.area_id].add(rule.unit)

    def route(self, comarca: str, area: str, *, lot: int = 0, avoid: Collection[int] = ()) -> Route | None:
        """The most specific rule wins, and an area is more specific than a comarca."""
        for key in ((comarca, area), ("", area), (comarca, None), ("", None)):
            units = [unit for unit in self._units.get(key, ()) if unit.pk not in avoid]
            if units:
                # Each unit's ticket depends on the petition's random lot alone, so the preview, the
                # decision and a decision made again after an undo all see the same draw.
                units.sort(key=lambda unit: hashlib.sha256(f"{lot}:{unit.pk}".encode()).digest())
                return Route(units[0], key[0], key[1], units if len(units) > 1 else [])
        return None


def routes_for(petition: Petition, areas: Iterable[str]) -> dict[str, Route | None]:
    """Where the petition would go under each area. It never goes back to a unit that returned it."""
    comarca = _comarca_of(petition)
    book = RuleBook(Rule.objects.filter(comarca__in=[comarca, ""]).select_related("unit"))
    avoid = _returners(petition) if petition.returns else set()
    return {area: book.route(comarca, area, lot=petition.lot, avoid=avoid) for area in areas}


def _returners(petition: Petition) -> set[int]:
    returned = Forwarding.objects.filter(petition=petition, status=Forwarding.Status.RETURNED)
    return set(returned.values_list("destination", flat=True))


def _comarca_of(petition: Petition) -> str:
    """That of its municipality today or, failing that, the one that it was imported with."""
    name = petition.municipality or ("" if petition.comarca else petition.unit.municipality)
    if listed := Municipality.named(name):
        return listed.comarca
    return (find_place(petition.comarca, comarcas()) or "") if petition.comarca else ""

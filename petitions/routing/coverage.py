"""Which combinations of comarca and area lead nowhere, or to a unit where nobody would receive them."""

from dataclasses import dataclass, field

from petitions.office.models import Area, Unit, User
from petitions.office.places import comarcas
from petitions.routing.models import Rule
from petitions.routing.rules import RuleBook


@dataclass
class Gap:
    comarca: str  # blank for a municipality that is not listed
    unrouted: list[Area] = field(default_factory=list)
    unstaffed: dict[Unit, list[Area]] = field(default_factory=dict)


def gaps() -> list[Gap]:
    """Empty for an office with no rules, which does not use routing."""
    rules = list(Rule.objects.in_force().select_related("unit"))
    if not rules:
        return []
    book, areas = RuleBook(rules), list(Area.objects.active())
    vacant = set(Unit.objects.filter(outside=False).exclude(members__in=User.objects.prosecutors()))
    found = []
    for comarca in [*comarcas().values(), ""]:
        gap = Gap(comarca)
        for area in areas:
            route = book.route(comarca, area.code)
            if route is None:
                gap.unrouted.append(area)
                continue
            for unit in vacant.intersection([route.unit, *route.drawn_among]):
                gap.unstaffed.setdefault(unit, []).append(area)
        if gap.unrouted or gap.unstaffed:
            found.append(gap)
    return found

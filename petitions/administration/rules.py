"""Changing the routing rules. Petitions that are already on their way are not affected."""

from collections.abc import Collection, Mapping

from django.utils.translation import gettext_lazy as _

from petitions.administration.configuration import changes_configuration
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.models import Area, AuditEntry, Unit, User
from petitions.office.places import comarcas
from petitions.routing.models import Rule

ADDED = audit.action("rule.added", _("Added a routing rule"))
REMOVED = audit.action("rule.removed", _("Removed a routing rule"))


@changes_configuration
def set_destinations(user: User, destinations: Mapping[tuple[str, Area | None], Collection[Unit]]) -> None:
    """Replace the destinations of each comarca and area. Several share by draw; none removes the rule."""
    known = {"", *comarcas().values()}
    active = set(Unit.objects.filter(active=True))
    Area.objects.require_active({area.code for _comarca, area in destinations if area})
    for (comarca, _area), units in destinations.items():
        if units and comarca not in known:
            raise Refusal(_("No municipality belongs to the comarca %(name)s.") % {"name": comarca})
        for unit in units:
            if unit not in active:
                raise Refusal(_("%(unit)s is no longer in use.") % {"unit": unit})

    stored = {(rule.comarca, rule.area, rule.unit): rule for rule in Rule.objects.select_related("area", "unit")}
    removed = [rule for key, rule in stored.items() if rule.unit not in destinations.get(key[:2], [rule.unit])]
    added = [
        Rule(comarca=comarca, area=area, unit=unit)
        for (comarca, area), units in destinations.items()
        for unit in units
        if (comarca, area, unit) not in stored
    ]
    Rule.objects.filter(pk__in=[rule.pk for rule in removed]).delete()
    Rule.objects.bulk_create(added)
    AuditEntry.objects.bulk_create(
        AuditEntry(user=user, action=action, details={"subject": str(rule)})
        for action, rules in [(REMOVED, removed), (ADDED, added)]
        for rule in rules
    )

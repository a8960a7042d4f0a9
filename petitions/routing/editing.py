"""Changing the routing rules. Petitions that are already on their way are not affected."""

from collections.abc import Collection

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.office import audit
from petitions.office.errors import Refusal
from petitions.office.models import Area, Municipality, Role, Unit, User
from petitions.routing.models import Rule

ADDED = audit.action("rule.added", _("Added a routing rule"))
REMOVED = audit.action("rule.removed", _("Removed a routing rule"))


@transaction.atomic
def set_destinations(user: User, comarca: str, area: Area | None, units: Collection[Unit]) -> None:
    """Replace the destinations of a comarca and area. Several share by draw; none removes the rule."""
    user.require(Role.ADMINISTRATOR)
    if units and comarca and not Municipality.objects.filter(comarca=comarca).exists():
        raise Refusal(gettext("No municipality belongs to the comarca %(name)s.") % {"name": comarca})
    if area and area.retired:
        raise Refusal(gettext("The area %(area)s is no longer in use.") % {"area": area})
    for unit in units:
        if not unit.active:
            raise Refusal(gettext("%(unit)s is no longer in use.") % {"unit": unit})

    stored = list(Rule.objects.filter(comarca=comarca, area=area).select_related("area", "unit"))
    for rule in stored:
        if rule.unit not in units:
            audit.record(user, REMOVED, subject=str(rule))
            rule.delete()
    for unit in sorted(set(units) - {rule.unit for rule in stored}, key=str):
        rule = Rule.objects.create(comarca=comarca, area=area, unit=unit)
        audit.record(user, ADDED, subject=str(rule))

"""Adding and changing units and outside bodies. None is ever deleted, because history names them."""

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from petitions.administration.configuration import changes_configuration
from petitions.lib.errors import Refusal
from petitions.lib.names import name_key
from petitions.office import audit
from petitions.office.models import Unit, User
from petitions.portal.models import Portal
from petitions.records.models import Petition
from petitions.routing.models import Forwarding, Rule

ADDED = audit.action("unit.added", _("Added a unit"))
CHANGED = audit.action("unit.changed", _("Changed a unit"))


@changes_configuration
def save_unit(user: User, unit: Unit) -> None:
    for name in Unit.objects.exclude(pk=unit.pk).values_list("name", flat=True):
        if name_key(name) == name_key(unit.name):
            raise Refusal(_("There is already a unit called %(name)s.") % {"name": name})
    store_unit(user, unit)


def store_unit(user: User, unit: Unit) -> None:
    """For a caller who holds the configuration lock, and knows that no other unit has the name."""
    if unit.pk is None:
        audit.save(user, ADDED, unit)
        return
    stored = Unit.objects.get(pk=unit.pk)
    if stored.outside != unit.outside:
        _require_unused(stored)
    if stored.active and not unit.active:
        _require_idle(stored)
    if (unit.outside or not unit.active) and Portal.objects.filter(is_on=True, unit=unit).exists():
        raise Refusal(
            _("%(unit)s receives the public form's reports. Choose another there first.") % {"unit": unit}
        )
    own = Unit.objects.filter(active=True, outside=False)
    if (unit.outside or not unit.active) and not own.exclude(pk=unit.pk).exists():
        raise Refusal(_("The office needs at least one active unit of its own."))
    audit.save(user, CHANGED, unit)


def _require_unused(unit: Unit) -> None:
    used = (
        User.objects.filter(units=unit),
        Petition.objects.filter(unit=unit),
        Forwarding.objects.filter(destination=unit),
    )
    if any(rows.exists() for rows in used):
        message = _("%(unit)s has staff or petitions, so its kind can no longer change.")
        raise Refusal(message % {"unit": unit})


def _require_idle(unit: Unit) -> None:
    # No number is given, since it would count secret petitions.
    if Petition.objects.open().filter(Q(unit=unit) | Q(destination=unit)).exists():
        message = _(
            "%(unit)s still has petitions in triage or on their way to it. "
            "They must be decided, received or forwarded elsewhere first."
        )
        raise Refusal(message % {"unit": unit})
    if Rule.objects.in_force().filter(unit=unit).exists():
        raise Refusal(_("Routing rules still lead to %(unit)s. Change them first.") % {"unit": unit})

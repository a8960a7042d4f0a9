"""Municipalities and comarcas. A comarca is only a name that municipalities share, in one spelling."""

from django.utils.translation import gettext_lazy as _

from petitions.administration.configuration import changes_configuration
from petitions.intake import amendment
from petitions.lib.errors import Refusal
from petitions.lib.names import name_key
from petitions.office import audit, regions
from petitions.office.models import Municipality, User
from petitions.office.places import comarcas
from petitions.routing.models import Rule

ADDED = audit.action("municipality.added", _("Added a municipality"))
CHANGED = audit.action("municipality.changed", _("Changed a municipality"))
REMOVED = audit.action("municipality.removed", _("Removed a municipality"))
RENAMED = audit.action("comarca.renamed", _("Renamed a comarca"))


@changes_configuration
def save_municipality(user: User, place: Municipality) -> None:
    if duplicate := Municipality.objects.filter(key=name_key(place.name)).exclude(pk=place.pk).first():
        raise Refusal(_("The municipality %(name)s is already listed.") % {"name": duplicate})
    store_municipality(user, place, comarcas())
    apply_to_petitions()


def store_municipality(user: User, place: Municipality, known: dict[str, str]) -> None:
    """The caller holds a transaction, and ends with `apply_to_petitions`. A new comarca joins `known`."""
    place.key = name_key(place.name)
    if not place.key or not name_key(place.comarca):
        raise Refusal(_("Give the names of the municipality and of its comarca."))
    place.comarca = known.setdefault(name_key(place.comarca), place.comarca)
    audit.save(user, CHANGED if place.pk else ADDED, place)


@changes_configuration
def remove_municipality(user: User, place: Municipality) -> None:
    audit.record(user, REMOVED, subject=f"{place} ({place.comarca})")
    place.delete()
    apply_to_petitions()


@changes_configuration
def rename_comarca(user: User, old: str, new: str) -> None:
    if not name_key(new):
        raise Refusal(_("Give the comarca's name."))
    if comarcas().get(name_key(new), old) != old:
        raise Refusal(_("There is already a comarca called %(name)s.") % {"name": new})
    if new != old:
        Municipality.objects.filter(comarca=old).update(comarca=new)
        Rule.objects.filter(comarca=old).update(comarca=new)
        regions.rename_comarca(old, new)
        amendment.rename_comarca(old, new)
        audit.record(user, RENAMED, subject=f"{old} → {new}")


def apply_to_petitions() -> None:
    """Refuse to leave rules that can never apply, and place the petitions whose municipality was not listed."""
    orphans = Rule.objects.in_force().exclude(comarca__in=["", *comarcas().values()])
    if orphan := orphans.first():
        message = _(
            "The comarca %(name)s has routing rules and would be left with no municipality. "
            "Remove its rules first, or rename it."
        )
        raise Refusal(message % {"name": orphan.comarca})
    amendment.fill_in_comarcas()

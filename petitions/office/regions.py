"""Which comarcas share a duty roster."""

from collections.abc import Collection

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib import locks
from petitions.lib.errors import Refusal
from petitions.lib.names import name_key
from petitions.office import audit
from petitions.office.models import Region, Role, User

ADDED = audit.action("region.added", _("Added a duty region"))
CHANGED = audit.action("region.changed", _("Changed a duty region"))


@transaction.atomic
def save_region(user: User, region: Region) -> None:
    """Its comarcas leave the regions that they were in."""
    user.require(Role.MANAGER, Role.ADMINISTRATOR)
    locks.lock_configuration()
    others = Region.objects.exclude(pk=region.pk)
    if not name_key(region.name):
        raise Refusal(gettext("Give the region's name."))
    if twin := next((other for other in others if name_key(other.name) == name_key(region.name)), None):
        raise Refusal(gettext("There is already a region called %(name)s.") % {"name": twin})
    region.comarcas = sorted(set(region.comarcas), key=name_key)
    audit.save(user, CHANGED if region.pk else ADDED, region)
    release(user, region.comarcas, but=region)


def release(user: User, comarcas: Collection[str], but: Region | None = None) -> None:
    """Take these comarcas out of their regions. The caller holds the configuration lock."""
    for region in Region.objects.all():
        kept = [name for name in region.comarcas if name not in comarcas]
        if region != but and kept != region.comarcas:
            region.comarcas = kept
            audit.save(user, CHANGED, region)


def rename_comarca(old: str, new: str) -> None:
    for region in Region.objects.all():
        if old in region.comarcas:
            region.comarcas = sorted([new if name == old else name for name in region.comarcas], key=name_key)
            region.save()

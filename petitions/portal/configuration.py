"""An administrator sets the public form up."""

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib import limits, locks
from petitions.lib.errors import Refusal
from petitions.lib.isolation import run_isolated
from petitions.office import audit
from petitions.office.models import Role, Unit, User
from petitions.portal import crests
from petitions.portal.models import Portal

CHANGED = audit.action("portal.changed", _("Changed the public form's settings"))
CREST_CHANGED = audit.action("portal.crest_changed", _("Changed the public form's crest"))
CREST_BYTES = 5 * limits.MEGABYTE


def save(user: User, portal: Portal, crest: File | None = None, *, remove_crest: bool = False) -> None:
    user.require(Role.ADMINISTRATOR)
    drawn = b""
    if crest:
        drawn = run_isolated(crests.redraw, limits.read_up_to(crest, CREST_BYTES), seconds=20, megabytes=1024)
    with transaction.atomic():
        locks.lock_configuration()
        if portal.is_on and not Unit.objects.filter(pk=portal.unit_id or 0, active=True, outside=False).exists():
            raise Refusal(gettext("Choose the unit that receives the reports."))
        portal.crest = Portal.objects.get_or_create(pk=portal.pk)[0].crest.name
        portal._state.adding = False  # so that the audit shows what differs from the defaults
        if drawn or (remove_crest and portal.crest):
            portal.crest.delete(save=False)
            if drawn:
                portal.crest.save("crest", ContentFile(drawn), save=False)
            audit.record(user, CREST_CHANGED)
        audit.save(user, CHANGED, portal)

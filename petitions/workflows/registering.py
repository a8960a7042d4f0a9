"""A petition comes in, or is corrected, and the models are asked to read it."""

from collections.abc import Sequence
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.intake import amendment
from petitions.intake.models import Attachment, Petition
from petitions.intake.registration import Desk, store
from petitions.jobs.queues import ring
from petitions.office.errors import Conflict, Refusal
from petitions.office.models import Role, Unit, User
from petitions.suggestions.tasks import read_petition


def register(user: User, petition: Petition, attachment_ids: Sequence[int] = ()) -> tuple[Petition, bool]:
    """Save a validated, unsaved petition. Return it and whether it is new: a repeat returns the first."""
    user.require(Role.CLERK, Role.PROSECUTOR)
    desks = list(
        Unit.objects.filter(pk__in=user.unit_ids, active=True).order_by("pk").values_list("pk", flat=True)
    )
    if not desks:
        raise Refusal(_("You are not in any unit yet. Ask an administrator to add you to one."))
    petition.unit_id = petition.unit_id or desks[0]
    if petition.unit_id not in desks:
        raise Refusal(_("You can register petitions only in your own units."))
    if petition.received > timezone.now():
        raise Refusal(_("The date of receipt cannot be in the future."))
    petition.registered_by = user
    entry = Desk().complete(petition)
    try:
        with transaction.atomic():
            store(user, [entry])
            uploads = Attachment.objects.filter(pk__in=attachment_ids, uploaded_by=user, petition=None)
            if uploads.update(petition=petition) < len(attachment_ids):
                raise Refusal(_("An attachment is no longer available. Remove it and attach it again."))
            ring(read_petition, petition.pk)
    except IntegrityError:
        return _first_submission(user, petition), False
    return petition, True


def _first_submission(user: User, repeat: Petition) -> Petition:
    same = Q(key=repeat.key) if repeat.key else Q(external_id=repeat.external_id or "")
    first = Petition.objects.visible_to(user).filter(same).first()
    if first is None or first.text != repeat.text:
        raise Conflict(_("Another petition already has this number in the official system."))
    return first


@transaction.atomic
def amend(user: User | None, petition_id: int, revision: int, **fields: Any) -> Petition:
    petition = amendment.amend(user, petition_id, revision, **fields)
    ring(read_petition, petition.pk)
    return petition

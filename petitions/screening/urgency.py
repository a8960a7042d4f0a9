"""Software or anyone may raise urgency. Only a prosecutor lowers it, with a reason."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import Actor
from petitions.office.models import Role, User
from petitions.records import history
from petitions.records.models import Petition, Reason
from petitions.screening import alerts

RAISED = audit.action("petition.urgency_raised", _("Marked as urgent"))
LOWERED = audit.action("petition.urgency_lowered", _("Removed the urgency"))


def flag(actor: Actor, petition: Petition, reason: Reason, **evidence: Any) -> None:
    if petition.urgent or not petition.is_open:
        return
    petition.change(urgent=True, urgent_reason=reason, blind=False, **evidence)
    history.log(actor, RAISED, petition, reason=reason)
    alerts.sound(petition)


@transaction.atomic
def raise_urgency(user: User, petition_id: int) -> None:
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if not petition.is_open:
        raise Refusal(gettext("This petition has already left triage."))
    flag(user, petition, Reason.PERSON)


@transaction.atomic
def lower_urgency(user: User, petition_id: int, reason: str) -> None:
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if petition.urgent:
        history.log_with_reason(user, LOWERED, petition, reason)
        petition.change(urgent=False)
        alerts.silence(petition)

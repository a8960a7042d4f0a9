"""Software or anyone may raise urgency. Only a prosecutor lowers it, with a reason."""

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import SYSTEM, Actor, account_of
from petitions.office.models import Role, User
from petitions.records import history
from petitions.records.covering import Span
from petitions.records.models import Addition, Petition, Reason, State
from petitions.screening import alerts

RAISED = audit.action("petition.urgency_raised", _("Marked as urgent"))
LOWERED = audit.action("petition.urgency_lowered", _("Removed the urgency"))


def flag(actor: Actor, petition: Petition, reason: Reason, phrase: str = "", passage: Span | None = None) -> None:
    """Also after triage, when a correction or a late screening finds what no prosecutor has read."""
    if petition.urgent or petition.state == State.HISTORY:
        return
    petition.change(urgent=True, urgent_reason=reason, urgent_phrase=phrase, urgent_passage=passage)
    if petition.blind:  # an urgent one is never reviewed blind; scoring it again fills in its suggested area
        petition.change(blind=False, scored=False)
    history.log(actor, RAISED, petition, reason=reason)
    alerts.open_alert(petition)


def flag_addition(addition: Addition, reason: Reason, phrase: str = "", passage: Span | None = None) -> None:
    """What a prosecutor lowered or acknowledged came before it. An unanswered alert keeps its time to escalate."""
    addition.urgent_reason, addition.urgent_phrase, addition.urgent_passage = reason, phrase, passage
    addition.save(update_fields=["urgent_reason", "urgent_phrase", "urgent_passage"])
    petition = addition.petition
    if not petition.urgent:
        flag(SYSTEM, petition, Reason.ADDITION)
    elif not petition.escalate_at and petition.state != State.HISTORY:
        history.log(SYSTEM, RAISED, petition, reason=Reason.ADDITION)
        alerts.open_alert(petition)


def reconsider(actor: Actor, petition: Petition) -> None:
    """After a correction. What a prosecutor lowered or acknowledged was the earlier text."""
    if not petition.urgent:
        petition.change(urgent_reason="", urgent_phrase="", urgent_passage=None)
        return
    petition.change(urgent_passage=None)
    if not petition.escalate_at and petition.state != State.HISTORY:
        alerts.open_alert(petition, sender=account_of(actor))


def erase_evidence(petition: Petition) -> None:
    petition.change(urgent_phrase="", urgent_passage=None)


@transaction.atomic
def raise_urgency(user: User, petition_id: int) -> None:
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if not petition.is_open:
        raise Refusal(gettext("This petition has already left triage."))
    if petition.urgent:
        history.require_repeat(user, petition, RAISED)
    flag(user, petition, Reason.PERSON)


@transaction.atomic
def lower_urgency(user: User, petition_id: int, reason: str) -> None:
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if petition.urgent:
        history.log_with_reason(user, LOWERED, petition, reason)
        petition.change(urgent=False)
        alerts.close_alert(petition)
    else:
        history.require_repeat(user, petition, LOWERED, note=reason)

"""Following the audit trail, some minutes behind, for the petitions whose citizens may have something to be told.

The delay lets a prosecutor undo a slip. It also means that every entry read was committed long before.
"""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Concat
from django.utils import timezone

from petitions.answers import acknowledgement, codes, notices
from petitions.answers.models import AnswerSettings, Message, Status
from petitions.intake.amendment import AMENDED
from petitions.intake.registration import REGISTERED
from petitions.jobs import heartbeats
from petitions.office.models import AuditEntry
from petitions.records import secrecy
from petitions.records.models import Petition, State
from petitions.review import labelling
from petitions.routing import forwarding

# The last three are spelled out because their packages come after this one.
MOVED = (
    labelling.DECIDED, labelling.UNDONE, forwarding.FORWARDED, forwarding.KEPT, forwarding.TRANSFERRED,
    forwarding.CALLED_BACK, "petition.returned", "petition.split", "petition.split_undone",
)  # fmt: skip


def settled_by(config: AnswerSettings) -> datetime:
    return timezone.now() - timedelta(minutes=config.wait_minutes)


def is_settled(petition: Petition, config: AnswerSettings) -> bool:
    """Whether the time to undo its last move quietly is over."""
    recent = AuditEntry.objects.filter(petition_id=petition.pk).values_list("action", "created")
    moment = settled_by(config)
    return not any(action in MOVED and created > moment for action, created in recent)


def catch_up(config: AnswerSettings) -> None:
    """Safe to repeat, so the position is saved only at the end."""
    until = settled_by(config)
    entries = _entries(config).filter(created__lte=until)
    registered = Petition.objects.filter(pk__in=entries.filter(what=REGISTERED).values("petition_id"))
    # The form, the mailbox and the receipt open their own. An import opens none.
    for pk in list(registered.filter(batch=None, correspondence=None).values_list("pk", flat=True)):
        with transaction.atomic():
            if (petition := Petition.objects.lock_if_any(pk)) and acknowledgement.is_original(petition):
                acknowledgement.open_correspondence(petition)
    changed = entries.filter(what__in=[*MOVED, AMENDED, secrecy.LIFTED])
    ids = sorted(set(changed.values_list("petition_id", flat=True)))
    for pk in ids:
        _follow(pk, config)
        heartbeats.advance()
    if until > config.followed_until and (ids or until - config.followed_until > timedelta(minutes=1)):
        AnswerSettings.objects.filter(followed_until=config.followed_until).update(followed_until=until)


@transaction.atomic
def hold_after_restore() -> None:
    """What was unsent in a backup may have gone since, so staff decide whether to send it again."""
    config = AnswerSettings.get()
    if config.enabled:
        moved = _entries(config).filter(what__in=MOVED).values("petition_id")
        for petition in Petition.objects.filter(pk__in=moved).exclude(state=State.HISTORY):
            notices.follow(petition, timezone.now())
        AnswerSettings.objects.update(followed_until=timezone.now())
    Message.objects.filter(status=Status.PENDING).exclude(send_at=None).update(status=Status.UNSURE, send_at=None)


def _entries(config: AnswerSettings) -> QuerySet[Any]:
    # An expression, so that SQLite uses the index on the date, and not the one on the action.
    return AuditEntry.objects.alias(what=Concat("action", Value(""))).filter(created__gt=config.followed_until)


@transaction.atomic
def _follow(petition_id: int, config: AnswerSettings) -> None:
    if (petition := Petition.objects.filter(pk=petition_id).first()) is None:
        return
    if correspondence := codes.correspondence_of(petition):
        Petition.objects.lock(correspondence.petition_id)
    petition = Petition.objects.lock(petition_id)
    if correspondence := codes.correspondence_of(petition):  # as it is now that it is locked
        acknowledgement.follow_contact(correspondence)
    # If it has moved again, that later entry brings it back here.
    if is_settled(petition, config):
        notices.follow(petition, timezone.now())
        acknowledgement.retry(petition)

"""Mailing a message, at most once. The rules are checked again when the server is ready for the text."""

import logging
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.core.mail import EmailMessage
from django.db import transaction
from django.utils import timezone

from petitions.answers import acknowledgement, addresses, codes, following, notices, safety, wording
from petitions.answers.models import NOTICES, AnswerSettings, Correspondence, Kind, Message, Status
from petitions.answers.safety import Obstacle
from petitions.office import mail
from petitions.office.actors import SYSTEM
from petitions.records import parts
from petitions.records.models import Petition

DAY = timedelta(days=1)
# For one address in any 24 hours. The second ends a loop with a robot that answers each with a new petition.
DAILY_LIMITS = {Kind.CONFIRMATION: 1, Kind.ACKNOWLEDGEMENT: 5}
POSTPONED_UP_TO = timedelta(days=7)  # by those limits, or a thousand forms would mean a message a day for years
SHORTLY = timedelta(seconds=10)
AFTER_FAILURE = timedelta(minutes=10)
# RFC 3834, and Microsoft's equivalent.
NO_AUTOMATIC_REPLY = {"Auto-Submitted": "auto-generated", "X-Auto-Response-Suppress": "OOF, AutoReply, RN, NRN"}

logger = logging.getLogger(__name__)


class _Changed(Exception):
    """Something changed while the server was being reached, so the message must be looked at again."""


def send(message_id: int) -> None:
    with transaction.atomic():
        cleared = _clear(message_id)
    if cleared is None:
        return
    message, email = cleared
    unsent, unsure = (
        Message.objects.filter(pk=message_id, status=each) for each in (Status.PENDING, Status.UNSURE)
    )
    earlier, handed_over = message.mailed, False

    def before_data() -> None:
        nonlocal handed_over
        with transaction.atomic():
            again = _clear(message_id)
            if handed_over := bool(again and (again[1].to, again[1].body) == (email.to, email.body)):
                to = {"address": email.to[0], "recipient": addresses.key_of(email.to[0])}
                unsent.update(status=Status.UNSURE, mailed=timezone.now(), send_at=None, **to)
        if not handed_over:
            raise _Changed

    try:
        mail.deliver(email, before_data)
    except _Changed:
        return
    except (OSError, ValueError) as error:  # the latter for a malformed address
        logger.warning("Could not send message %s: %s", message_id, type(error).__name__)  # no address in the log
        if handed_over and not isinstance(error, SMTPDataError):
            return  # the connection broke, and the server may have the message
        rows = unsure if handed_over else unsent
        if _is_final(error):
            rows.update(status=Status.FAILED, mailed=earlier, send_at=None)
        else:  # while the whole server fails, its own back-off sets the pace
            pause = timedelta() if mail.is_backing_off() else AFTER_FAILURE
            rows.update(status=Status.PENDING, mailed=earlier, send_at=timezone.now() + pause)
        return
    with transaction.atomic():
        if Petition.objects.lock_if_any(message.petition_id) and (sent := unsure.first()):
            notices.mark_given(SYSTEM, sent, Status.SENT)


def _clear(message_id: int) -> tuple[Message, EmailMessage] | None:
    """Lock and write a message that may go now. Any other is cancelled, held back or put off."""
    now, due = timezone.now(), Message.objects.filter(pk=message_id, status=Status.PENDING)
    if (message := due.first()) is None:
        return None
    for pk in sorted({parts.origin(message.petition).pk, message.petition_id}):
        Petition.objects.lock(pk)
    # Last in the order of locks. It keeps two workers from both finding room under a daily limit.
    config = AnswerSettings.objects.select_for_update().first() or AnswerSettings()
    if correspondence := codes.correspondence_of(message.petition):
        acknowledgement.follow_contact(correspondence)
    if (message := due.filter(send_at__lte=now).first()) is None:
        return None

    is_neutral, is_notice = message.kind == Kind.CONFIRMATION, message.kind in NOTICES
    obstacle = safety.obstacle(message.petition, correspondence, config)
    if not notices.holds(message) or (is_neutral and obstacle is None):
        message.change(status=Status.CANCELLED, send_at=None)
    elif message.created < now - acknowledgement.STALE and not message.mailed:
        message.change(send_at=None)
    elif obstacle == Obstacle.UNSCREENED or (is_notice and not following.is_settled(message.petition, config)):
        message.change(send_at=now + SHORTLY)
    elif correspondence is None or obstacle not in (None, Obstacle.UNCONFIRMED):
        message.change(send_at=None)
    elif obstacle and not is_neutral:
        message.change(send_at=None)
        _ask_to_confirm(correspondence, message)
    elif not _postpone(message, correspondence):
        return message, _email(message, correspondence, config)
    return None


def _ask_to_confirm(correspondence: Correspondence, held: Message) -> None:
    """Once for each thing that there is to say."""
    petition = held.petition
    asked = petition.messages.filter(kind=Kind.CONFIRMATION)
    already = asked.filter(address=correspondence.address, mailed__gte=held.created)
    if not (asked.filter(status=Status.PENDING) | already).exists():
        Message.objects.create(petition=petition, kind=Kind.CONFIRMATION, send_at=timezone.now())


def _postpone(message: Message, correspondence: Correspondence) -> bool:
    if (limit := DAILY_LIMITS.get(Kind(message.kind))) is None:
        return False
    same = Message.objects.filter(recipient=addresses.key_of(correspondence.address), kind=message.kind)
    recent = same.filter(mailed__gt=timezone.now() - DAY).order_by("-mailed")
    today = [each.mailed for each in recent if each.mailed]
    if len(today) < limit:
        return False
    if (room_at := today[limit - 1] + DAY) > message.created + POSTPONED_UP_TO:
        message.change(status=Status.CANCELLED, send_at=None)
    else:
        message.change(send_at=room_at)
    return True


def _email(message: Message, correspondence: Correspondence, config: AnswerSettings) -> EmailMessage:
    subject, body = wording.write(message, config, notices.last_day_to_appeal(timezone.localdate(), config))
    message_id = f"<{message.token}@{addresses.sender().rpartition('@')[2]}>"
    return EmailMessage(
        subject,
        body,
        to=[correspondence.address],
        reply_to=[config.reply_to] if config.reply_to else [],
        headers={"Message-ID": message_id, **NO_AUTOMATIC_REPLY},
    )


def _is_final(error: Exception) -> bool:
    """Whether the server refused this very message for good."""
    if isinstance(error, SMTPRecipientsRefused):
        return all(code >= 500 for code, _reply in error.recipients.values())
    return error.smtp_code >= 500 if isinstance(error, SMTPDataError) else isinstance(error, ValueError)

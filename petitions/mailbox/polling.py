"""Finding new messages and taking them, newest first, since someone may be in danger now.

Large and troublesome messages have a job of their own, so that they hold up no other.
"""

import logging
from contextlib import closing, suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from petitions.jobs.queues import SHORT, Poll, enqueue, job
from petitions.lib.compiled import compiled
from petitions.lib.limits import MEGABYTE
from petitions.mailbox import receiving
from petitions.mailbox.imap import MailboxError, Session
from petitions.mailbox.models import STUCK_AFTER, Fingerprint, Mailbox, Pending
from petitions.mailbox.parsed import Parsed, parse, unparsed
from petitions.office.mail import PASSWORD_BACK_OFF

BACK_OFF = (timedelta(seconds=2), timedelta(minutes=1))
RECORD_EVERY = timedelta(seconds=15)  # that polls work, which is a write
LONGEST_DELIVERY = timedelta(days=5)
BATCH, BATCH_BYTES = 20, 10 * MEGABYTE
QUICK_SECONDS, SLOW_SECONDS = 2, 60  # of processor time, to parse one message
# How long a message is left to the worker that claimed it. If two take it all the same, only one stores it.
QUICK_CLAIM, SLOW_CLAIM, STUCK_CLAIM = timedelta(seconds=15), timedelta(minutes=2), timedelta(minutes=30)

QUICK_ATTEMPTS = 2  # the second is for a batch that a crash interrupted
_IS_QUICK = Q(attempts__lt=QUICK_ATTEMPTS, size__lte=BATCH_BYTES)

logger = logging.getLogger(__name__)
_sessions: dict[str, Session] = {}  # at most one, by its settings: providers throttle a sign-in every few seconds


@compiled
def _switched_on() -> QuerySet[Mailbox, int]:
    return Mailbox.objects.filter(is_on=True).values_list("pk", flat=True)


@job(SHORT, every=60, threaded=True, polled=Poll(2, _switched_on))
def poll_mailbox() -> None:
    mailbox = Mailbox.get()
    if mailbox is None or not mailbox.is_on:
        disconnect()
        return
    if mailbox.retry_at > timezone.now():
        return
    try:
        session = _list_new(mailbox)
        _record_success(mailbox)
        if batch := _claim_quick(mailbox):
            enqueue(poll_mailbox)
            _take(mailbox, session, batch, is_last_resort=False)
    except MailboxError as error:
        disconnect()
        _record_failure(mailbox, error)
    if _due(mailbox).exclude(_IS_QUICK).exists():
        enqueue(take_slow_message)


@job(SHORT, every=60, threaded=True)
def take_slow_message() -> None:
    """A message that keeps failing is never given up. It shows as stuck, and is tried less often."""
    mailbox = Mailbox.get()
    if mailbox is None or not mailbox.is_on or mailbox.error:
        return
    pending = _due(mailbox).exclude(_IS_QUICK).order_by("attempts", "-uid").first()
    if pending and _claim(pending, SLOW_CLAIM if pending.attempts + 1 < STUCK_AFTER else STUCK_CLAIM):
        enqueue(take_slow_message)
        try:
            with closing(Session(mailbox)) as session:
                if session.select() == mailbox.uid_validity:
                    _take(mailbox, session, [pending], is_last_resort=True)
        except MailboxError as error:
            logger.warning("Could not fetch message %s: %s", pending.uid, error)


def disconnect() -> None:
    while _sessions:
        _sessions.popitem()[1].close()


def _list_new(mailbox: Mailbox) -> Session:
    if session := _sessions.get(_version(mailbox)):
        with suppress(MailboxError):  # servers end long sessions, and tokens expire
            _store_listing(mailbox, session)
            return session
    disconnect()
    session = Session(mailbox)
    _store_listing(mailbox, session)
    _sessions[_version(mailbox)] = session
    return session


def _version(mailbox: Mailbox) -> str:
    """Changes whenever the settings are saved, which encrypts the secret anew."""
    return f"{mailbox.encrypted_secret} {mailbox.generation}"


def _store_listing(mailbox: Mailbox, session: Session) -> None:
    """With a new UIDVALIDITY every message is listed again, and fingerprints tell those already taken."""
    is_new = (uid_validity := session.select()) != mailbox.uid_validity
    listed = session.list_after(0 if is_new else mailbox.last_uid, mailbox.start)
    if not listed and not is_new:
        return
    last_uid = max((each.uid for each in listed), default=0)
    changes = {"last_uid": last_uid}
    if is_new:
        changes |= {"uid_validity": uid_validity, "generation": mailbox.generation + 1}
        changes["renumbered_up_to"] = last_uid if Fingerprint.objects.exists() else 0
    with transaction.atomic():
        # An administrator or another worker may have moved on meanwhile.
        if not Mailbox.objects.filter(generation=mailbox.generation, last_uid=mailbox.last_uid).update(**changes):
            return
        vars(mailbox).update(changes)
        Pending.objects.exclude(generation=mailbox.generation).delete()
        wanted = (each for each in listed if each.received >= mailbox.start)
        Pending.objects.bulk_create(Pending(generation=mailbox.generation, **each._asdict()) for each in wanted)


def _due(mailbox: Mailbox) -> QuerySet[Pending]:
    return Pending.objects.filter(generation=mailbox.generation, due__lte=timezone.now())


@transaction.atomic
def _claim_quick(mailbox: Mailbox) -> list[Pending]:
    batch, size = [], 0
    for pending in _due(mailbox).filter(_IS_QUICK).order_by("-uid")[:BATCH]:
        if (size := size + pending.size) <= BATCH_BYTES and _claim(pending, QUICK_CLAIM):
            batch.append(pending)
    return batch


def _claim(pending: Pending, time: timedelta) -> bool:
    unclaimed = Pending.objects.filter(pk=pending.pk, attempts=pending.attempts)
    return bool(unclaimed.update(attempts=F("attempts") + 1, due=timezone.now() + time))


def _take(mailbox: Mailbox, session: Session, batch: list[Pending], *, is_last_resort: bool) -> None:
    originals = {}
    for pending in batch:
        original = session.fetch(pending.uid)
        if original is None or receiving.is_taken(original):
            pending.delete()
        else:
            originals[pending] = original
    if not originals:
        return
    results = parse(list(originals.values()), seconds=SLOW_SECONDS if is_last_resort else QUICK_SECONDS)
    errors = []
    for (pending, original), parsed in zip(originals.items(), results, strict=True):
        if parsed is None and not is_last_resort:
            Pending.objects.filter(pk=pending.pk).update(attempts=QUICK_ATTEMPTS, due=timezone.now())
            continue
        try:
            _receive(mailbox, pending, original, parsed or unparsed(original))
        except Exception as error:  # which must not hold up the rest of the batch
            errors.append(error)
    if errors:
        raise errors[0]


def _receive(mailbox: Mailbox, pending: Pending, original: bytes, parsed: Parsed) -> None:
    # A move to another server may date the whole archive today.
    written = parsed.written or pending.received
    is_old = pending.uid <= mailbox.renumbered_up_to and written < mailbox.start - LONGEST_DELIVERY
    receiving.receive(mailbox, original, parsed, pending.received, is_old=is_old)
    pending.delete()


def _unchanged(mailbox: Mailbox) -> QuerySet[Mailbox]:
    """So that the outcome of a poll with the earlier settings is not held against the new ones."""
    return Mailbox.objects.filter(encrypted_secret=mailbox.encrypted_secret)


def _record_success(mailbox: Mailbox) -> None:
    now = timezone.now()
    if mailbox.error or not mailbox.checked or now - mailbox.checked > RECORD_EVERY:
        _unchanged(mailbox).update(checked=now, error="", failures=0)


def _record_failure(mailbox: Mailbox, error: MailboxError) -> None:
    logger.warning("Could not read the mailbox: %s", error)
    first, longest = PASSWORD_BACK_OFF if error.refused else BACK_OFF
    retry_at = timezone.now() + min(first * 2 ** min(mailbox.failures, 10), longest)
    message = str(error).replace("\x00", "")[:500]
    _unchanged(mailbox).update(error=message, failures=F("failures") + 1, retry_at=retry_at)

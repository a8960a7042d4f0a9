"""What becomes of a message: a petition, an addition to one, or a row in the tray. Each is taken exactly once."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from pathlib import PurePath

from django.core.files.base import ContentFile
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.answers import addresses, replies
from petitions.answers.acknowledgement import open_correspondence
from petitions.answers.models import Message
from petitions.intake import additions, attachments
from petitions.intake.registration import register
from petitions.lib import filetypes, limits
from petitions.lib.errors import Refusal
from petitions.mailbox import quotes
from petitions.mailbox.imap import MESSAGE_BYTES
from petitions.mailbox.models import Fingerprint, Mailbox, TrayMessage
from petitions.mailbox.parsed import Parsed
from petitions.ml.details import asks_for_secrecy
from petitions.office import audit
from petitions.office.actors import CITIZEN, SYSTEM
from petitions.office.mentions import Staff
from petitions.records import history
from petitions.records.models import Attachment, Channel, Identity, Petition
from petitions.records.models.notes import MAX_NOTE
from petitions.routing import restriction
from petitions.screening import risk

INCOMPLETE = audit.action("petition.message_incomplete", _("Part of the e-mail was left out"))

Reason = TrayMessage.Reason

# Nobody is asked to look at these, unless screening finds something.
ROUTINE = (Reason.AUTOMATIC_REPLY, Reason.BOUNCE, Reason.OLD)
# Whatever these say, only a person makes a petition of them, or alerts and answers could feed themselves.
NEVER_BY_ITSELF = (*ROUTINE, Reason.OWN)
ROBOT_ANSWERS_WITHIN = timedelta(minutes=10)
MAX_FILES = limits.ATTACHMENTS - 1  # the original is one too
MAX_EXAMINED = 1000  # files

type OnSave = Callable[[Petition], object]


class _AlreadyTaken(Exception):
    """Another worker got there first."""


def is_taken(original: bytes) -> bool:
    return Fingerprint.objects.filter(pk=_hash(original)).exists()


def receive(
    mailbox: Mailbox, original: bytes, parsed: Parsed, received: datetime, *, is_old: bool = False
) -> None:
    """The fingerprints are stored in the same transaction as whatever the message becomes."""
    fingerprints = list(filter(None, [_hash(original), parsed.fingerprint]))
    if Fingerprint.objects.filter(pk__in=fingerprints).exists():
        return
    original, parsed = quotes.without_ours(original, parsed)

    def mark_taken(petition: Petition | None = None) -> None:
        try:
            Fingerprint.objects.bulk_create(Fingerprint(value) for value in fingerprints)
        except IntegrityError as error:
            raise _AlreadyTaken from error

    with suppress(_AlreadyTaken):
        reason = Reason.OLD if is_old else _reason_to_wait(parsed)
        if reason is None:
            deliver(mailbox, original, parsed, received, mark_taken)
            return
        row, named = _screened(parsed, reason, received), list(Staff().named_in(parsed.text))
        # The tray has no alerts, covering or restricted route, so it never holds a message about a petition.
        if is_about_a_petition := _is_about_a_petition(parsed, reason):
            goes_on = _is_worth_adding(parsed, row)
        else:
            goes_on = reason not in NEVER_BY_ITSELF and bool(row.urgent or row.secret or named)
        if goes_on:
            deliver(mailbox, original, parsed, received, mark_taken)
            return
        with transaction.atomic():
            mark_taken()
            if parsed.is_undelivered and not is_old:
                replies.bounced(parsed.quoted_ids)
            if not is_about_a_petition:
                row.set_aside = timezone.now() if reason in ROUTINE and not row.urgent else None
                row.secret |= row.urgent or reason in ROUTINE or bool(parsed.files or parsed.problems)
                row.original.save("", ContentFile(original))
                row.hidden_from.set(named)


def deliver(mailbox: Mailbox, original: bytes, parsed: Parsed, received: datetime, on_save: OnSave) -> Petition:
    """Join the petition that the message provably answers, or else register a new one."""
    stored, problems = _store_files(original, parsed)

    def finish(petition: Petition) -> None:
        on_save(petition)
        if problems:
            history.log(SYSTEM, INCOMPLETE, petition, "\n".join(problems)[:MAX_NOTE])

    try:
        if (petition := replies.petition_replied_to(parsed.address, parsed.quoted_ids)) is None:
            return _register(mailbox, parsed, received, stored, finish)
        with transaction.atomic():
            _join(petition, parsed, stored)
            finish(petition)
        return petition
    except Refusal, _AlreadyTaken:
        attachments.discard(stored)  # after a crash, the sweep for abandoned uploads does this
        raise


def _join(petition: Petition, parsed: Parsed, stored: list[Attachment]) -> None:
    """A system's reply confirms no address and ends no wait. One past the daily limit has nowhere else to go."""
    if parsed.origin in ("", Reason.SPAM):
        with suppress(Refusal):
            replies.receive(petition, parsed.text, stored, by_mail=True)
            return
    additions.add(CITIZEN, petition, additions.Kind.REPLY, parsed.text, stored)


def _is_about_a_petition(parsed: Parsed, reason: Reason) -> bool:
    """Some automatic replies quote nothing, and are known only by coming from someone whom we wrote to."""
    written_to = Message.objects.filter(recipient=addresses.key_of(parsed.address.lower()))
    return replies.quoted(parsed.quoted_ids).exists() or (reason == Reason.AUTOMATIC_REPLY and written_to.exists())


def _is_worth_adding(parsed: Parsed, row: TrayMessage) -> bool:
    """For a machine's answer to a message of ours. A forwarding rule may have marked a person's as a system's."""
    if row.reason == Reason.AUTOMATED and replies.petition_replied_to(parsed.address, parsed.quoted_ids):
        return True
    return row.reason == Reason.SPAM or (row.urgent and row.reason != Reason.BOUNCE)


def _register(
    mailbox: Mailbox, parsed: Parsed, received: datetime, stored: list[Attachment], on_save: OnSave
) -> Petition:
    text = parsed.text
    if not any(map(str.isalpha, text)):
        remark = gettext("[The message has no words. See its attachments.]")
        text = f"{remark}\n\n{text[:1000]}".strip()
    petition = Petition(
        text=text,
        channel=Channel.EMAIL,
        unit=mailbox.receiving_unit,
        received=min(received, timezone.now()),
        identity=Identity.WITHHELD if asks_for_secrecy(text) else Identity.IDENTIFIED,
        name="" if "@" in parsed.name else parsed.name,
        contact=parsed.address,
    )
    # A reply without proof may still name the citizen of the petition that it quotes, so it is guarded like that.
    quoted = {message.petition for message in replies.quoted(parsed.quoted_ids)}
    petition.secret = any(each.secret and not each.secret_until_screened for each in quoted)
    petition.unsafe_to_contact = any(each.unsafe_to_contact for each in quoted)
    if any(each.identity != Identity.IDENTIFIED for each in quoted):
        petition.identity = Identity.WITHHELD
    may_answer = _may_answer(mailbox, parsed, received)

    def finish(saved: Petition) -> None:
        on_save(saved)
        for each in quoted:
            restriction.inherit(each, saved)
        open_correspondence(saved, acknowledge=may_answer)

    return register(CITIZEN, petition, stored, on_save=finish)[0]


def _reason_to_wait(parsed: Parsed) -> Reason | None:
    if parsed.origin not in ROUTINE and parsed.address.lower() == addresses.sender():
        return Reason.OWN
    if parsed.origin:
        return Reason(parsed.origin)
    return None if parsed.files or any(map(str.isalnum, parsed.text)) else Reason.EMPTY


def _may_answer(mailbox: Mailbox, parsed: Parsed, received: datetime) -> bool:
    """A robot that marks nothing gives itself away by writing just after we did, and not as a reply."""
    address = parsed.address.lower()
    if parsed.origin or address == mailbox.username.lower():
        return False
    just_before = (received - ROBOT_ANSWERS_WITHIN, timezone.now())
    return not Message.objects.filter(recipient=addresses.key_of(address), mailed__range=just_before).exists()


def _screened(parsed: Parsed, reason: Reason, received: datetime) -> TrayMessage:
    (found,) = risk.assess([parsed.text])
    return TrayMessage(
        reason=reason,
        received=received,
        urgent=bool(found.urgent),
        secret=bool(found.secret) or asks_for_secrecy(parsed.text),
        sender=f"{parsed.name} <{parsed.address}>" if parsed.name else parsed.address,
        subject=parsed.subject,
        text=parsed.text,
    )


def _store_files(original: bytes, parsed: Parsed) -> tuple[list[Attachment], list[str]]:
    """Return the attachments with the original last, and messages on what only the original has."""
    problems, accepted = list(parsed.problems), dict[bytes, ContentFile]()
    if len(original) >= MESSAGE_BYTES:
        cut = gettext(
            "The message is over %(limit)s MB, so only its beginning is here. The mailbox has all of it."
        )
        problems.insert(0, cut % {"limit": MESSAGE_BYTES // limits.MEGABYTE})
    for filename, data in islice(parsed.files, MAX_EXAMINED):
        name = filetypes.clean_name(filename) or gettext("file")
        try:
            attachments.check(file := ContentFile(data, name))
        except Refusal as refusal:
            problems.append(f"{PurePath(name).suffix[:20] or gettext('file')}: {refusal}")
        else:
            accepted.setdefault(data, file)
    if len(accepted) > MAX_FILES or len(parsed.files) > MAX_EXAMINED:
        many = gettext("Only the %(limit)s largest files were attached. The original message has the others.")
        problems.insert(0, many % {"limit": MAX_FILES})
    largest = sorted(accepted, key=len, reverse=True)[:MAX_FILES]  # a signature's logos are the smallest
    stored = [attachments.store(CITIZEN, file) for data, file in accepted.items() if data in largest]
    if original:
        name = gettext("original-message") + ".eml"
        stored.append(attachments.store(CITIZEN, ContentFile(original, name), read=False))
    return stored, list(dict.fromkeys(problems))


def _hash(original: bytes) -> str:
    return hashlib.sha256(original).hexdigest()

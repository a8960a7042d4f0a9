"""Erasing a person's data for good. The petition's row stays, so that counts and the audit trail hold."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.imports.erasure import forget
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.models import User
from petitions.privacy import data_requests
from petitions.privacy.data_requests import Answer
from petitions.privacy.models import RequestedRecord
from petitions.records import search
from petitions.records.models import Attachment, EarlierText, Note, Petition

REDACTED = audit.action("petition.redacted", _("Redacted the record"))
COVERED = audit.action("petition.name_covered", _("Covered a person's name"))

# Data, like the account that it replaces, so it is not translated.
PLACEHOLDER = "[Registro suprimido a pedido do titular dos dados]"


def redact(user: User, record_id: int, reason: str) -> None:
    """Erase all that the petition says. No later training reads it."""
    with _erasing(user, record_id, reason) as record:
        petition = record.petition
        for model in (EarlierText, Note):
            model.objects.filter(petition=petition).delete()
        _delete_attachments(petition)
        data_requests.settle(user, record, Answer.REDACTED, REDACTED, reason)
        petition.change(
            text=PLACEHOLDER,
            name="",
            cpf="",
            contact="",
            priorities=[],
            urgent_phrase="",
            urgent_passage=None,
            redacted=True,
            screened=True,
            scored=True,
        )


def cover_name(user: User, record_id: int, reason: str, *, attachments: bool) -> None:
    """Take the person's names and CPF out of someone else's petition, and leave the rest of it."""
    with _erasing(user, record_id, reason) as record:
        if record.own:
            raise Refusal(gettext("This is the person's own petition: redact it whole."))
        petition, person = record.petition, data_requests.person_of(record.request)
        for model in (EarlierText, Note):
            for row in model.objects.filter(petition=petition):
                row.text = person.blank_out(row.text)
                row.save()
        if attachments:
            _delete_attachments(petition)
        data_requests.settle(user, record, Answer.COVERED, COVERED, reason)
        petition.change(text=person.blank_out(petition.text), scored=False)


@contextmanager
def _erasing(user: User, record_id: int, reason: str) -> Iterator[RequestedRecord]:
    """Around a change to the petition, erase what was copied or derived from it."""
    with transaction.atomic():
        record = _lock(user, record_id, reason)
    # This reads whole files, so it must not hold other writers up. It is harmless if the rest then fails.
    petition, person = record.petition, data_requests.person_of(record.request)
    forget(petition, lambda text: person.is_named_in(text) or petition.text in text)
    with transaction.atomic():
        record = _lock(user, record_id, reason)
        yield record
        record.petition.change(revision=record.petition.revision + 1)
        search.index([record.petition])
    search.sql.purge()


def _lock(user: User, record_id: int, reason: str) -> RequestedRecord:
    record = data_requests.lock(user, record_id)
    if record.petition.redacted:
        raise Refusal(gettext("This record was already redacted."))
    if record.petition.is_open:
        raise Refusal(gettext("This petition is still in triage. It can be redacted once that is over."))
    if not reason.strip():
        raise Refusal(gettext("Give a reason."))
    return record


def _delete_attachments(petition: Petition) -> None:
    for attachment in Attachment.objects.filter(petition=petition):
        attachment.file.delete(save=False)
        attachment.delete()

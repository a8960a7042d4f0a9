"""Erasing a person's data for good. The petition's row stays, so that counts and the audit trail hold.

An erasure has three steps: the petition changes, `imports.erasure` deletes its copies, and `purge` ends it.
"""

from collections import Counter
from collections.abc import Collection

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import User
from petitions.privacy import data_requests, tables
from petitions.privacy.data_requests import Answer
from petitions.privacy.models import Erasure, RequestedRecord
from petitions.privacy.preview import Preview
from petitions.privacy.subjects import alias_in
from petitions.records import covering, passages, search, states
from petitions.records.models import Petition
from petitions.screening import risk
from petitions.suggestions import scoring

REDACTED = audit.action("petition.redacted", _("Redacted the record"))
COVERED = audit.action("petition.name_covered", _("Covered a person's data"))

# Data, like the account that it replaces, so it is not translated.
PLACEHOLDER = "[Registro suprimido a pedido do titular dos dados]"

Count = Erasure.Count


def require_erasable(record: RequestedRecord, answer: str) -> None:
    if answer == Answer.REDACTED:  # a note written since a redaction can still be covered
        data_requests.require_unredacted(record)
    if record.petition.is_open:
        raise Refusal(_("This petition is still in triage. It can be redacted once that is over."))
    if record.own and answer == Answer.COVERED:
        raise Refusal(_("This is the person's own petition: redact it whole."))


@transaction.atomic
def redact(user: User, record_id: int, reason: str, checksum: str) -> Erasure:
    """Erase all that the petition says. No later training reads it."""
    record, preview = _lock(user, record_id, Answer.REDACTED, checksum)
    petition = record.petition
    counts = {
        Count.FIELDS: len(preview.fields),
        Count.EARLIER: len(preview.earlier),
        Count.NOTES: len(preview.notes),
        Count.OTHERS: len(preview.others),
        Count.ATTACHMENTS: len(preview.attachments),
    }
    erasure = Erasure.objects.create(record=record, account=petition.text, counts=counts)
    if record.own:  # the prosecutor has just confirmed that it is no namesake's
        data_requests.add_aliases(record.request, [alias_in(petition)])
    data_requests.record_answer(user, record, Answer.REDACTED, REDACTED, reason)
    tables.delete_with_files(preview.rows)
    blank = Petition(text=PLACEHOLDER)
    emptied = {place.column: getattr(blank, place.column) for place in preview.fields}
    states.revise(petition, **emptied, priority=0, redacted=True)
    risk.skip(petition)
    scoring.stop_scoring(petition)
    passages.store(petition, [])
    return erasure


@transaction.atomic
def cover(
    user: User,
    record_id: int,
    reason: str,
    checksum: str,
    chosen: Collection[str],
    *,
    also: str = "",
    attachments: bool = False,
) -> Erasure:
    """Overwrite the chosen passages of a preview, given by their keys, in someone else's petition."""
    record, preview = _lock(user, record_id, Answer.COVERED, checksum, also)
    petition = record.petition
    ticked = [passage for passage in preview.passages if passage.key in chosen]
    deleted = preview.attachments if attachments else []
    if not ticked and not deleted:
        raise Refusal(_("Nothing was chosen to be erased."))
    counts = {
        Count.PASSAGES: len(ticked),
        Count.SPARED: len(preview.passages) - len(ticked),
        Count.ATTACHMENTS: len(deleted),
    }
    erasure = Erasure.objects.create(record=record, account=petition.text, counts=counts)
    data_requests.record_answer(user, record, Answer.COVERED, COVERED, reason)

    changed: dict[str, str | None] = {}
    by_hand = []  # `Petition.covered` quotes the texts, so it is read again from what is left of them
    for place in preview.places:
        text = covering.overwrite(place.text, [passage.span for passage in ticked if passage.place is place])
        by_hand += [text[start:end] for start, end in covering.find_passages(place.text, petition.covered)]
        if text != place.text and place.row is petition:
            changed[place.column] = None if place.column == "external_id" else text
        elif text != place.text:
            setattr(place.row, place.column, text)
            place.row.save(update_fields=[place.column])
    tables.delete_copies(preview.rows)
    tables.delete_with_files(deleted)
    states.revise(petition, **changed)
    if "text" in changed:
        scoring.rescore(petition)
    passages.store(petition, [each for each in dict.fromkeys(by_hand) if any(map(str.isalnum, each))])
    return erasure


def record_copies(erasure: Erasure, counts: Counter[str], *, all_deleted: bool) -> None:
    if all_deleted:
        data_requests.search_again(erasure.record.request)  # a copy may have become a petition meanwhile
    with transaction.atomic():
        erasure.refresh_from_db(from_queryset=Erasure.objects.select_for_update())
        erasure.counts = dict(counts + Counter(erasure.counts))
        if all_deleted:
            erasure.copies_deleted, erasure.account = True, ""
        erasure.save()
        data_requests.forget_if_done(erasure.record.request_id)


def purge() -> None:
    """If a backup is reading SQLite's log, the erasures stay unfinished until a later call."""
    ids = list(Erasure.objects.filter(copies_deleted=True, finished=None).values_list("pk", flat=True))
    if ids and search.sql.purge():
        Erasure.objects.filter(pk__in=ids).update(finished=timezone.now())


def _lock(
    user: User, record_id: int, answer: Answer, checksum: str, also: str = ""
) -> tuple[RequestedRecord, Preview]:
    record = data_requests.lock(user, record_id)
    require_erasable(record, answer)
    preview = Preview(record, also)
    if preview.checksum != checksum:
        raise Conflict(_("Nothing was erased, because the list has changed. Check it and confirm again."))
    return record, preview

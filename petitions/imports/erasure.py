"""The worker's part of an erasure: deleting copies in uploads and rejected rows. It reads whole files."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from django.db.models import Q
from django.utils import timezone

from petitions.documents.extraction import extract
from petitions.imports import uploads
from petitions.imports.models import Import, RejectedRow
from petitions.intake import attachments
from petitions.jobs import heartbeats
from petitions.jobs.queues import LONG, job
from petitions.lib.errors import Refusal
from petitions.mailbox import tray
from petitions.privacy.erasure import purge, record_copies
from petitions.privacy.models import Erasure
from petitions.privacy.subjects import subject_of
from petitions.records.covering import MARK
from petitions.records.models import Attachment, Petition

MIN_ACCOUNT_LENGTH = 30  # characters: a shorter account may occur in other people's rows by chance


@job(LONG, every=30)
def finish_erasures() -> None:
    for erasure in Erasure.objects.filter(copies_deleted=False):
        _delete_copies(erasure)
    purge()


def forget(petition: Petition, mentions: Callable[[str], bool]) -> Counter[str]:
    """Delete the rejected rows, unconfirmed files and documents that mention a petition or person."""

    def concerns(cells: list[str], mapping: dict[str, int]) -> bool:
        number = dict(enumerate(cells)).get(mapping.get("external_id", -1), "")
        return number.strip() == petition.external_id or mentions(" ; ".join(cells))

    counts = Counter[str]()
    rows = RejectedRow.objects.values_list("pk", "cells", "batch__mapping").iterator()
    ids = [pk for pk, cells, mapping in rows if concerns(cells, mapping)]
    counts[Erasure.Count.REJECTED_ROWS] = RejectedRow.objects.filter(pk__in=ids).delete()[0]
    for draft in Import.objects.filter(state=Import.State.DRAFT):
        with suppress(Refusal):
            if any(concerns(row.cells, draft.mapping) for row in uploads.table_of(draft).rows):
                uploads.discard_draft(draft)
                counts[Erasure.Count.IMPORT_FILES] += not Import.objects.filter(pk=draft.pk).exists()
    named = [pk for pk, filename in Import.objects.values_list("pk", "filename") if mentions(filename)]
    counts[Erasure.Count.IMPORT_NAMES] = Import.objects.filter(pk__in=named).update(filename=MARK * 8)
    for attachment in Attachment.objects.filter(petition=None):
        heartbeats.advance()  # reading a scan can take minutes
        with suppress(Refusal, FileNotFoundError), attachment.file.open() as file:
            if mentions(attachment.filename) or mentions(extract(file.read(), attachment.filename).text):
                attachments.discard([attachment])
                counts[Erasure.Count.DOCUMENTS] += not Attachment.objects.filter(pk=attachment.pk).exists()
    return counts


def _delete_copies(erasure: Erasure) -> None:
    started, subject = timezone.now(), subject_of(erasure.record.request)
    account = " ".join(erasure.account.split())

    def mentions(text: str) -> bool:
        return subject.is_named_in(text) or (
            len(account) >= MIN_ACCOUNT_LENGTH and account in " ".join(text.split())
        )

    counts = forget(erasure.record.petition, mentions)
    counts[Erasure.Count.OTHERS] = tray.forget(mentions, subject.is_named_in)
    # A running import may still reject a row or store a petition, so the next round looks again.
    running = Import.objects.filter(Q(state=Import.State.LOADING) | Q(seen__gte=started)).exists()
    record_copies(erasure, counts, all_deleted=not running)

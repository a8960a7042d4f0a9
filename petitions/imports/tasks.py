"""Background jobs of imports. Progress is stored in the `Import` row, so any worker can resume one."""

from contextlib import suppress
from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.imports import loading, undoing, uploads
from petitions.imports.models import Import, RejectedRow
from petitions.intake import attachments
from petitions.jobs import heartbeats
from petitions.jobs.queues import LONG, SHORT, job
from petitions.lib.errors import Conflict, Refusal
from petitions.records.models import Attachment

LEASE = timedelta(seconds=30)
MAX_ATTEMPTS = 5
COMMAND_TIMEOUT = timedelta(minutes=2)
DRAFT_RETENTION = timedelta(days=3)
REJECTED_RETENTION = timedelta(days=30)


@job(LONG, every=15)
def work_on_imports() -> None:
    """Two workers on one import would only waste time: each chunk is stored by whichever comes first."""
    with_file = Q(state=Import.State.LOADING) & ~Q(upload="")
    pending = Import.objects.filter(with_file | Q(state=Import.State.UNDOING))
    for pk in list(pending.order_by("pk").values_list("pk", flat=True)):
        idle = pending.filter(Q(seen=None) | Q(seen__lt=timezone.now() - LEASE), pk=pk)
        if idle.update(seen=timezone.now(), attempts=F("attempts") + 1):
            _process(Import.objects.get(pk=pk))


def _process(batch: Import) -> None:
    if batch.state == Import.State.UNDOING:
        undoing.undo(batch)
    elif batch.attempts > MAX_ATTEMPTS:
        _mark_failed(batch, _("The worker stopped each time that it read this file. Try smaller files."))
    else:
        try:
            with suppress(Conflict):
                loading.load(batch, uploads.table_of(batch), lambda batch: heartbeats.advance())
        except Refusal as refusal:
            _mark_failed(batch, str(refusal))


def _mark_failed(batch: Import, reason: str) -> None:
    if Import.objects.filter(pk=batch.pk, state=Import.State.LOADING).update(
        state=Import.State.FAILED, error=reason
    ):
        uploads.discard_upload(batch)


@job(SHORT, every=60)
def delete_expired_uploads() -> None:
    """Delete stale uploads, unattached documents and rejected rows, which hold copies of personal data."""
    now = timezone.now()
    for batch in Import.objects.filter(state=Import.State.LOADING, upload="", seen__lt=now - COMMAND_TIMEOUT):
        _mark_failed(batch, _("The command was stopped before it finished."))
    for batch in Import.objects.filter(state=Import.State.DRAFT, created__lt=now - DRAFT_RETENTION):
        uploads.discard_draft(batch)
    attachments.discard(Attachment.objects.filter(petition=None, created__lt=now - DRAFT_RETENTION))
    RejectedRow.objects.filter(batch__in=Import.objects.filter(created__lt=now - REJECTED_RETENTION)).delete()

"""A worker stores each file's preview. Pages after the first are drawn on request."""

from contextlib import suppress

from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from petitions.documents import extraction
from petitions.intake import attachments
from petitions.intake.reading import MAX_ATTEMPTS
from petitions.jobs.queues import SHORT, Poll, enqueue, job
from petitions.lib.compiled import compiled
from petitions.lib.errors import Refusal
from petitions.lib.filetypes import PREVIEWED, Kind
from petitions.lib.isolation import Interrupted, TimedOut
from petitions.office import audit
from petitions.office.models import User
from petitions.records import history
from petitions.records.models import Attachment, Petition

VIEWED = audit.action("read.attachment_preview", _("Saw the preview of an attachment"))


@compiled
def _next() -> QuerySet[Attachment]:
    waiting = Attachment.objects.filter(previewed=False, petition__isnull=False, kind__in=PREVIEWED)
    return waiting.order_by("preview_timeouts", "-pk")[:1]


@job(SHORT, every=60, threaded=True, polled=Poll(1, _next))
def make_previews() -> None:
    """In a thread apart from reading, which a long recording would otherwise hold up."""
    for attachment in _next():
        with suppress(Interrupted):
            make(attachment)
            enqueue(make_previews)


def make(attachment: Attachment) -> None:
    try:
        preview = extraction.preview(attachments.content_of(attachment), Kind(attachment.kind))
    except Refusal as refusal:
        if isinstance(refusal, TimedOut) and (timeouts := attachment.preview_timeouts + 1) < MAX_ATTEMPTS:
            Attachment.objects.filter(pk=attachment.pk).update(preview_timeouts=timeouts)
            return
        preview = None
    with transaction.atomic():
        Petition.objects.lock_if_any(attachment.petition_id or 0)  # or an erasure could miss the new file
        this = Attachment.objects.filter(pk=attachment.pk)
        if this.filter(previewed=False).update(previewed=True) and preview:
            attachment.preview.save("preview", ContentFile(preview.content), save=False)
            this.update(preview=attachment.preview.name, kind=preview.kind, pages=preview.pages)


def find(user: User, attachment_id: int) -> Attachment:
    """An attachment whose preview this person may see."""
    attachment = get_object_or_404(Attachment, pk=attachment_id)
    attachment.petition = attachments.petition_of(user, attachment)
    attachments.require_openable(user, attachment.petition)
    return attachment


def fetch(user: User, attachment_id: int, page: int) -> tuple[bytes, str]:
    """The content and media type of a page, counted from 1. Seeing it is audited."""
    attachment = find(user, attachment_id)
    if not 1 <= page <= attachment.pages or attachment.petition is None:
        raise Http404
    history.log_located(user, [attachment.petition], VIEWED)
    if page > 1:
        data = attachments.content_of(attachment)
        return extraction.preview(data, Kind(attachment.kind), page - 1).content, "image/jpeg"
    with attachment.preview.open() as file:
        return file.read(), "audio/mpeg" if attachment.kind == Kind.AUDIO else "image/jpeg"

"""The worker that makes the PDFs. Each file is parsed in a process of its own, so a bad one fails alone."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory
from typing import Any

from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import F
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.handoff import contents, isolated, sending
from petitions.handoff.models import Dossier, Status, locked
from petitions.intake.attachments import content_of
from petitions.jobs import heartbeats
from petitions.jobs.queues import SHORT, enqueue, job
from petitions.lib.errors import Refusal
from petitions.lib.filetypes import Kind
from petitions.lib.isolation import Interrupted
from petitions.lib.limits import MEGABYTE
from petitions.records.models import Attachment

# For attachments. Most mail servers take 25 MB, and encoding adds over a third.
MAIL_BYTES, DOWNLOAD_BYTES = 16 * MEGABYTE, 100 * MEGABYTE
LEASE = timedelta(minutes=5)
RESUME_AFTER = timedelta(seconds=10)
MAX_ATTEMPTS = 3
KEPT_FOR = timedelta(days=7)  # a PDF that was only for downloading


@job(SHORT, every=60, threaded=True)
def build_dossiers() -> None:
    """Downloads come first, since someone is waiting for each."""
    waiting = Dossier.objects.filter(status=Status.BUILDING)
    while dossier := waiting.filter(due__lte=timezone.now()).order_by("address", "pk").first():
        unclaimed = waiting.filter(pk=dossier.pk, due=dossier.due)
        if unclaimed.update(due=timezone.now() + LEASE, attempts=F("attempts") + 1):
            _build(dossier)
    delete(Dossier.objects.filter(status=Status.READY, due__lt=timezone.now() - KEPT_FOR))


def delete(dossiers: Iterable[Dossier]) -> None:
    for dossier in dossiers:
        with transaction.atomic():
            dossier.file.delete(save=False)
            dossier.delete()


def _build(dossier: Dossier) -> None:
    revision, pdf, omitted, error = dossier.petition.revision, b"", 0, ""
    if dossier.attempts >= MAX_ATTEMPTS:
        error = _("The PDF could not be made.")
    else:
        try:
            pdf, omitted = _make(dossier)
        except Interrupted:  # the app is stopping, which says nothing about this PDF
            Dossier.objects.filter(pk=dossier.pk).update(due=timezone.now() + RESUME_AFTER, attempts=0)
            return
        except (Refusal, CalledProcessError) as failure:
            error = f"{_('The PDF could not be made.')} {failure if isinstance(failure, Refusal) else ''}"
    with locked(dossier, Status.BUILDING) as current:
        if current is None:  # cancelled, replaced or erased meanwhile
            return
        if error or not current.is_current:
            sending.fail(current, error or str(sending.CHANGED))
        elif current.petition.revision != revision:  # an erasure may have covered a note, so it is made again
            Dossier.objects.filter(pk=current.pk).update(due=timezone.now())
        else:
            current.omitted = omitted
            current.file.save(current.filename, ContentFile(pdf), save=False)
            current.move(Status.QUEUED if current.address else Status.READY)
            enqueue(sending.send_dossiers)


def _make(dossier: Dossier) -> tuple[bytes, int]:
    """The PDF, and how many of the chosen attachments it only lists."""
    data, listed, omitted = contents.of(dossier), [], 0
    room = MAIL_BYTES if dossier.address else DOWNLOAD_BYTES
    with TemporaryDirectory() as name:
        for number, attachment in enumerate(dossier.petition.attachments.order_by("pk"), 1):
            entry: dict[str, Any] = {"number": number, "name": attachment.label, "pages": [], "embedded": ""}
            if attachment.pk in dossier.attachment_ids:
                heartbeats.advance()
                entry |= _place(attachment, Path(name, str(number)), room)
                room -= entry["bytes"]
                omitted += not entry["bytes"]
            elif attachment.removed:
                continue
            else:  # its name may say as much as it does
                entry |= {"name": _("Attachment") + f" {number}", "status": _("Not included")}
            listed.append(entry)
        heartbeats.advance()
        return isolated.typeset(data | {"attachments": listed}, Path(name)), omitted


def _place(attachment: Attachment, stem: Path, room: int) -> dict[str, Any]:
    """As pages, or else embedded, or else only listed."""
    data = content_of(attachment)
    is_protected, is_pdf = attachment.petition.has_covered_text, attachment.kind == Kind.PDF  # type: ignore[union-attr]
    if is_pdf or attachment.kind == Kind.PICTURE:
        with suppress(Refusal, CalledProcessError):
            # A PDF's text may hold what its pages black out.
            if pages := isolated.draw(data, is_pdf, stem, room, not is_protected):
                return {"pages": pages, "bytes": sum(page["bytes"] for page in pages), "status": _("From page")}
    keeps_metadata = attachment.kind == Kind.PICTURE or (is_pdf and is_protected)
    size = {"size": filesizeformat(len(data))}
    if keeps_metadata or len(data) > room:
        return {"bytes": 0, "status": _("Too large or unreadable (%(size)s): ask the unit for it") % size}
    stem.write_bytes(data)
    name = f"anexo{Path(attachment.filename).suffix}" if is_protected else attachment.filename
    status = _("Embedded in this PDF (%(size)s)") % size
    return {"embedded": stem.name, "embedded_as": f"{stem.name}-{name}", "bytes": len(data), "status": status}

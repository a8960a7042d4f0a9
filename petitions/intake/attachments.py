"""A document is stored when it is dropped in, and belongs to the petition once the form is saved."""

from collections.abc import Iterable
from datetime import timedelta

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.documents.extraction import Extract, extract
from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.models import AuditEntry, Role, User
from petitions.privacy import secrecy
from petitions.records.models import Attachment, Identity, Petition

DOWNLOADED = audit.action("read.attachment", _("Downloaded an attachment"))
REVEALED_FOR = timedelta(hours=1)


def attach(user: User, upload: UploadedFile) -> tuple[Attachment, Extract]:
    user.require(Role.CLERK, Role.PROSECUTOR)
    filename = upload.name or ""
    found = extract(limits.read_up_to(upload, limits.DOCUMENT_BYTES), filename)
    with transaction.atomic():
        return Attachment.objects.create(uploaded_by=user, filename=filename, file=upload), found


def fetch(user: User, attachment_id: int) -> Attachment:
    """For a download, which is audited. A document names its author, so it is guarded like the identity."""
    attachment = Attachment.objects.filter(pk=attachment_id).first()
    if attachment and attachment.petition_id is None and attachment.uploaded_by_id == user.pk:
        return attachment
    petition = attachment and Petition.objects.visible_to(user).filter(pk=attachment.petition_id or 0).first()
    if not attachment or not petition:
        raise Http404
    if petition.identity == Identity.WITHHELD and not _has_revealed(user, petition):
        raise Refusal(gettext("The document may name the petitioner. A prosecutor must first reveal who it is."))
    if petition.identity == Identity.ANONYMOUS and not user.has_role(Role.PROSECUTOR):
        raise Refusal(gettext("Only prosecutors open the documents of an anonymous report."))
    audit.record(user, DOWNLOADED, petition.pk, attachment=attachment.pk)
    return attachment


def discard(attachments: Iterable[Attachment]) -> None:
    """Delete documents whose form was never saved."""
    for attachment in attachments:
        with transaction.atomic():
            if Attachment.objects.filter(pk=attachment.pk, petition=None).delete()[0]:
                attachment.file.delete(save=False)


def _has_revealed(user: User, petition: Petition) -> bool:
    lately = AuditEntry.objects.filter(created__gte=timezone.now() - REVEALED_FOR)
    return lately.filter(petition_id=petition.pk, user=user, action=secrecy.REVEALED).exists()

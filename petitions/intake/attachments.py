"""A document is stored when it is dropped in, and belongs to the petition once the form is saved."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.core.files import File
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.documents.extraction import extract
from petitions.documents.result import Extract
from petitions.lib import filetypes, limits
from petitions.lib.errors import Refusal
from petitions.lib.filetypes import RECORDINGS, Kind
from petitions.office import audit
from petitions.office.actors import Actor, account_of
from petitions.office.models import Role, User
from petitions.records import history, secrecy
from petitions.records.models import Attachment, Identity, Petition
from petitions.records.models.attachments import Reading, attachment_path

DOWNLOADED = audit.action("read.attachment", _("Downloaded an attachment"))
ADDED = audit.action("petition.attachment_added", _("Added an attachment"))
REMOVED = audit.action("petition.attachment_removed", _("Removed an attachment"))
REVEALED_FOR = timedelta(hours=1)


type Upload = Attachment | int  # what `store` returned or, for a user's own upload, its id


def check(file: File) -> tuple[Kind, str]:
    """Refuse a file that `store` would. Return its kind, and the name that it would have."""
    file.seek(0)
    if not (head := file.read(filetypes.HEAD)):
        raise Refusal(gettext("The file is empty."))
    file.seek(0)
    kind, filename = filetypes.identify(head, file.name or "")
    limits.require_size(file.size, limits.RECORDING_BYTES if kind in RECORDINGS else limits.DOCUMENT_BYTES)
    return kind, filename


def store(actor: Actor, file: File, *, read: bool = True) -> Attachment:
    """Keep a file without parsing it. Call it outside a transaction, so that a large one holds no writer up."""
    if isinstance(actor, User):
        actor.require(Role.CLERK, Role.PROSECUTOR)
    kind, filename = check(file)
    reading = Reading.PENDING if read and kind not in RECORDINGS else Reading.SKIPPED
    name = attachment_path(None, filename)
    # The row comes first, so that the sweep for abandoned uploads also finds a file that was cut short.
    stored = Attachment.objects.create(
        uploaded_by=account_of(actor), filename=filename, file=name, kind=kind, size=file.size, reading=reading
    )
    stored.file.storage.save(name, file)
    return stored


def upload(user: User, file: UploadedFile) -> tuple[Attachment, Extract]:
    user.require(Role.CLERK, Role.PROSECUTOR)
    filename = file.name or ""
    found = extract(limits.read_up_to(file, limits.DOCUMENT_BYTES), filename)
    with transaction.atomic():
        stored = Attachment.objects.create(
            uploaded_by=user, filename=filename, file=file, partly_unread=bool(found.unread)
        )
    return stored, found


def link(actor: Actor, petition: Petition, uploads: Sequence[Upload]) -> int:
    """Give a petition the actor's uploads. Return how many it did not have.

    Actors with no account cannot be told apart, so an id, which anyone can guess, gives them nothing.
    """
    if not uploads:
        return 0
    user = account_of(actor)
    ids = {each.pk if isinstance(each, Attachment) else each if user else 0 for each in uploads}
    own = Attachment.objects.filter(pk__in=ids, uploaded_by=user)
    linked = own.filter(petition=None).update(petition=petition)
    if own.filter(petition=petition).count() < len(ids):
        raise Refusal(gettext("An attachment is no longer available. Remove it and attach it again."))
    require_count(linked)
    return linked


def require_count(count: int) -> None:
    if count > limits.ATTACHMENTS:
        raise Refusal(gettext("Send up to %(limit)s files at a time.") % {"limit": limits.ATTACHMENTS})


def add(actor: Actor, petition: Petition, uploads: Sequence[Upload]) -> bool:
    """To a locked petition that was saved before. Return whether anything changed, as `remove` does."""
    return _log(actor, ADDED, petition, link(actor, petition, uploads))


def remove(actor: Actor, petition: Petition, ids: Sequence[int]) -> bool:
    removed = petition.attachments.filter(pk__in=ids, removed=None).update(removed=timezone.now())
    return _log(actor, REMOVED, petition, removed)


def fetch(user: User, attachment_id: int) -> Attachment:
    """For a download, which is audited. A document names its author, so it is guarded like the identity."""
    attachment = get_object_or_404(Attachment, pk=attachment_id)
    if attachment.petition_id is None and attachment.uploaded_by_id == user.pk:
        return attachment
    petition = get_object_or_404(Petition.objects.visible_to(user), pk=attachment.petition_id or 0)
    if petition.identity == Identity.WITHHELD and not _has_revealed(user, petition):
        raise Refusal(gettext("The document may name the petitioner. A prosecutor must first reveal who it is."))
    if petition.has_covered_text and not user.has_role(Role.PROSECUTOR):
        raise Refusal(gettext("Part of the account is covered, so only prosecutors open its documents."))
    audit.record(user, DOWNLOADED, petition.pk, attachment=attachment.pk)
    return attachment


def discard(attachments: Iterable[Attachment]) -> None:
    """Delete documents whose form was never saved."""
    for attachment in attachments:
        with transaction.atomic():
            if Attachment.objects.filter(pk=attachment.pk, petition=None).delete()[0]:
                attachment.file.delete(save=False)


def _log(actor: Actor, action: str, petition: Petition, count: int) -> bool:
    for _each in range(count):
        history.log(actor, action, petition)
    return count > 0


def _has_revealed(user: User, petition: Petition) -> bool:
    entries = audit.entries_by(user, [petition.pk], secrecy.REVEALED)
    return entries.filter(created__gte=timezone.now() - REVEALED_FOR).exists()

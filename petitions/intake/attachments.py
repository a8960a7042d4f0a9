"""Storing files, giving them to a petition, and who may open them. `reading` and `previews` look inside them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib import filetypes, limits
from petitions.lib.errors import Refusal
from petitions.lib.filetypes import PREVIEWED, RECORDINGS, Kind
from petitions.office import audit
from petitions.office.actors import Actor, account_of
from petitions.office.models import Role, User
from petitions.records import history, search, secrecy, states
from petitions.records.models import Attachment, Identity, Petition, State
from petitions.records.models.attachments import Reading, attachment_path
from petitions.screening import risk
from petitions.suggestions import scoring

DOWNLOADED = audit.action("read.attachment", _("Downloaded an attachment"))
ADDED = audit.action("petition.attachment_added", _("Added an attachment"))
REMOVED = audit.action("petition.attachment_removed", _("Removed an attachment"))
REVEALED_FOR = timedelta(hours=1)


type Upload = Attachment | int  # what `store` returned or, for a user's own upload, its id


def check(file: File, *, read: bool = True) -> tuple[Kind, str]:
    """Refuse a file that `store` would. Return its kind, and the name that it would have."""
    file.seek(0)
    if not (head := file.read(filetypes.HEAD)):
        raise Refusal(gettext("The file is empty."))
    file.seek(0)
    kind, filename = filetypes.identify(head, file.name or "")
    is_parsed = read and kind not in RECORDINGS
    limits.require_size(file.size, limits.DOCUMENT_BYTES if is_parsed else limits.RECORDING_BYTES)
    return kind, filename


def store(actor: Actor, file: File, *, read: bool = True) -> Attachment:
    """Keep a file without parsing it. Call it outside a transaction, so that a large one holds no writer up."""
    if isinstance(actor, User):
        actor.require(Role.CLERK, Role.PROSECUTOR)
    kind, filename = check(file, read=read)
    reading = Reading.PENDING if read and kind not in RECORDINGS else Reading.SKIPPED
    name = attachment_path(None, filename)
    # The row comes first, so that the sweep for abandoned uploads also finds a file that was cut short.
    stored = Attachment.objects.create(
        uploaded_by=account_of(actor),
        filename=filename,
        file=name,
        kind=kind,
        size=file.size,
        reading=reading,
        previewed=kind not in PREVIEWED,
    )
    stored.file.storage.save(name, file)
    return stored


def attach(user: User, petition_id: int, files: Sequence[File]) -> list[tuple[Attachment, bool]]:
    """Add files to a petition in any state, all or none. Return each, and whether it is new."""
    user.require(Role.CLERK, Role.PROSECUTOR)
    # A file that is being read makes the petition secret, which must not hide it from its sender's retry.
    own = Attachment.objects.filter(
        petition__in=Petition.objects.filter(pk=petition_id), uploaded_by=user, removed=None
    )
    if files and all(sent := [_same_as(file, own) for file in files]):
        return [(attachment, False) for attachment in sent if attachment]
    visible = Petition.objects.visible_to(user)
    get_object_or_404(visible, pk=petition_id)
    if not files:
        raise Refusal(gettext("Choose a file."))
    require_count(len(files))
    for file in files:
        try:
            check(file)
        except Refusal as refusal:
            raise Refusal(f"{filetypes.clean_name(file.name or '')}: {refusal}") from refusal
    stored = [store(user, file) for file in files]
    try:
        with transaction.atomic():
            petition = visible.lock(petition_id)
            if petition.redacted:
                raise Refusal(gettext("This record was redacted, so nothing can be added to it."))
            kept = [_same_as(file, own) or new for file, new in zip(files, stored, strict=True)]
            if add(user, petition, kept):
                states.revise(petition)  # so that nobody decides on a page that lacks the file
    finally:
        discard(stored)
    for attachment in kept:
        attachment.petition = petition
    return [(attachment, attachment in stored) for attachment in kept]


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
    if (linked := link(actor, petition, uploads)) and petition.attachments.unread().exists():
        risk.hold(petition)
    return _log(actor, ADDED, petition, linked)


def remove(actor: Actor, petition: Petition, ids: Sequence[int]) -> bool:
    """The file is kept. The text that was read from it goes, as it may be about someone else's matter."""
    removed = petition.attachments.filter(pk__in=ids, removed=None).update(removed=timezone.now())
    if removed and petition.additions.filter(source__in=ids).delete()[0]:
        search.index([petition])
        reclassify(petition)
    return _log(actor, REMOVED, petition, removed)


def reclassify(petition: Petition) -> None:
    """After the text of its files has changed. A petition that is decided keeps the suggestion that was shown."""
    if petition.state == State.WAITING:
        scoring.rescore(petition)


def petition_of(user: User, attachment: Attachment) -> Petition:
    return get_object_or_404(Petition.objects.visible_to(user), pk=attachment.petition_id or 0)


def require_openable(user: User, petition: Petition) -> None:
    """A file names its author, so it is guarded like the identity."""
    if petition.identity == Identity.WITHHELD and not _has_revealed(user, petition):
        raise Refusal(gettext("The document may name the petitioner. A prosecutor must first reveal who it is."))
    if petition.has_covered_text and not user.has_role(Role.PROSECUTOR):
        raise Refusal(gettext("Part of the account is covered, so only prosecutors open its documents."))


def fetch(user: User, attachment_id: int) -> Attachment:
    """For opening the original, which is audited."""
    attachment = get_object_or_404(Attachment, pk=attachment_id)
    if attachment.petition_id is None and attachment.uploaded_by_id == user.pk:
        return attachment
    petition = petition_of(user, attachment)
    require_openable(user, petition)
    audit.record(user, DOWNLOADED, petition.pk, attachment=attachment.pk)
    return attachment


def download(user: User, attachment_id: int) -> FileResponse:
    """Never shown in place, so that nothing in the file runs on our pages' origin."""
    attachment = fetch(user, attachment_id)
    return FileResponse(
        attachment.file.storage.open(attachment.file.name),
        as_attachment=True,
        filename=attachment.filename,
        content_type="application/octet-stream",
        headers={"Content-Security-Policy": "sandbox; default-src 'none'"},
    )


def content_of(attachment: Attachment) -> bytes:
    try:
        with attachment.file.storage.open(attachment.file.name) as file:
            return file.read()
    except FileNotFoundError as error:  # erased a moment ago
        raise Refusal(gettext("The file is no longer stored.")) from error


def discard(attachments: Iterable[Attachment]) -> None:
    """Delete documents whose form was never saved."""
    for attachment in attachments:
        with transaction.atomic():
            if Attachment.objects.filter(pk=attachment.pk, petition=None).delete()[0]:
                attachment.file.delete(save=False)


def _same_as(file: File, candidates: QuerySet[Attachment]) -> Attachment | None:
    with suppress(Refusal):
        for attachment in candidates.filter(size=file.size, filename=check(file)[1]):
            if content_of(attachment) == b"".join(file.chunks()):
                return attachment
    return None


def _log(actor: Actor, action: str, petition: Petition, count: int) -> bool:
    for _each in range(count):
        history.log(actor, action, petition)
    return count > 0


def _has_revealed(user: User, petition: Petition) -> bool:
    entries = audit.entries_by(user, [petition.pk], secrecy.REVEALED)
    return entries.filter(created__gte=timezone.now() - REVEALED_FOR).exists()

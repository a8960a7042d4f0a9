"""Copying files for a part. They are not read again, which would undo what staff covered, erased or overruled."""

from collections.abc import Iterable

from django.core.files import File

from petitions.intake import attachments
from petitions.office.actors import SYSTEM
from petitions.records import covering, passages
from petitions.records.models import Attachment, Petition
from petitions.records.models.attachments import Reading

type Copies = dict[Attachment, Attachment]  # each copy, and the file that it is of

_READING = ("reading", "turns", "scans", "scans_read", "machine_read", "partly_unread", "problems")


def copy(files: Iterable[Attachment]) -> Copies:
    """Call it outside a transaction, which a large file would prolong. Copies left unlinked are swept away."""
    copies = {}
    for file in files:
        with file.file.storage.open(file.file.name) as content:
            stored = attachments.store(SYSTEM, File(content, file.filename), read=file.reading != Reading.SKIPPED)
        Attachment.objects.filter(pk=stored.pk).update(**{name: getattr(file, name) for name in _READING})
        copies[stored] = file
    return copies


def copy_texts(original: Petition, part: Petition, copies: Copies) -> None:
    """Give the part what was read in its files, with the same passages covered."""
    texts = []
    for stored, file in copies.items():
        for read in original.additions.filter(source=file):
            texts.append(read.text)
            read.pk, read.petition, read.source, read._state.adding = None, part, stored, True
            read.save()
    if texts:
        covered = [
            each for each in original.covered if any(covering.find_passages(text, [each]) for text in texts)
        ]
        passages.store(part, list(dict.fromkeys([*part.covered, *covered])))


def tell_of_danger(original: Petition, ids: Iterable[int]) -> bool:
    return original.urgent and original.additions.filter(source__in=ids).exclude(urgent_reason="").exists()

"""An ODT's text, streamed from its XML, and the text of its pictures."""

from django.utils.translation import gettext as _

from petitions.documents import archives
from petitions.documents.result import Extract, Reader

_PARAGRAPHS = {"p", "h"}
_MARKS = {"s": " ", "tab": "\t", "line-break": "\n"}


def read(data: bytes, read_embedded: Reader) -> Extract:
    with archives.opened(data) as archive:
        names = archive.namelist()
        if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            return Extract("", [_("This document has a password, so its text could not be read.")])
        body = _Part(archive.open("content.xml"))
        margins = _Part(archive.open("styles.xml")).text.getvalue() if "styles.xml" in names else ""
        pictures = [name for name in names if name.startswith("Pictures/") and "image" in body.elements]
        found = Extract(f"{body.text.getvalue()}\n{margins}") + archives.read_members(
            archive, pictures, read_embedded
        )
    if found.unread or body.elements & {"object", "object-ole", "plugin"}:
        found.unread = [_("It has pictures, charts or embedded files that were not read.")]
    return found


class _Part(archives.XmlText):
    # Deleted text, a comment's author and date, a footnote's number, and a picture kept as base64.
    skipped = {"tracked-changes", "creator", "creator-initials", "date-string", "note-citation", "binary-data"}

    def start(self, name: str) -> None:
        if name in _PARAGRAPHS:
            self.text.write("\n" if self.keeping else "")  # a footnote or a text box, inside another paragraph
            self.keeping += 1
        self.text.write(_MARKS.get(name, ""))

    def end(self, name: str) -> None:
        if name in _PARAGRAPHS:
            self.keeping -= 1
            self.text.write("\n")

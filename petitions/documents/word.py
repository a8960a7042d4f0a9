"""A DOCX's text, streamed from its XML.

python-docx builds the whole tree, refuses Strict Open XML and broken links, and skips text boxes and footnotes.
"""

import re

from django.utils.translation import gettext as _

from petitions.documents import archives
from petitions.documents.result import Extract, Reader, Unreadable

OLE = b"\xd0\xcf\x11\xe0"  # starts a .doc or .msg, and a DOCX that has a password

_ORDER = ["header", "document", "footnotes", "endnotes", "comments", "footer"]
_PART = re.compile(rf"word/({'|'.join(_ORDER)})\d*\.xml", re.IGNORECASE)
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "txbxContent": "\n", "noBreakHyphen": "-", "sym": " "}
_PICTURES = {"blip", "imagedata"}
_OBJECTS = {"chart", "relIds", "OLEObject", "altChunk", "contentPart"}


def read(data: bytes, read_embedded: Reader) -> Extract:
    if data.startswith(OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            return Extract("", [_("This document has a password, so its text could not be read.")])
        raise Unreadable(_("This is an old Office format, such as .doc or .msg. Save it as DOCX, PDF or EML."))
    with archives.opened(data) as archive:
        kinds = {name: match[1].lower() for name in archive.namelist() if (match := _PART.fullmatch(name))}
        if "document" not in kinds.values():
            raise Unreadable
        parts = {name: _Part(archive.open(name)) for name in sorted(kinds, key=lambda n: _ORDER.index(kinds[n]))}
        # Sections repeat their headers, and a picture in one is a letterhead.
        found = Extract("\n".join(dict.fromkeys(part.text.getvalue() for part in parts.values())))
        used = {each for name in parts if kinds[name] not in ("header", "footer") for each in parts[name].elements}
        media = [name for name in archive.namelist() if used & _PICTURES and re.search(r"media/.", name)]
        found += archives.read_members(archive, media, read_embedded)
    if found.unread or used & _OBJECTS or (used & _PICTURES and not media):
        found.unread = [_("It has pictures, charts or embedded files that were not read.")]
    return found


class _Part(archives.XmlText):
    """Strict and Transitional Open XML share their local names."""

    skipped = {"Fallback", "pPr", "del", "moveFrom"}  # a second copy, tab stops, and deleted text

    def start(self, name: str) -> None:
        self.keeping = name == "t"
        self.text.write(_MARKS.get(name, ""))

    def end(self, name: str) -> None:
        self.keeping = 0
        if name == "p":
            self.text.write("\n")

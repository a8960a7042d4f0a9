"""A DOCX's text, streamed from its XML.

python-docx builds the whole tree, refuses Strict Open XML and broken links, and skips text boxes and footnotes.
"""

import io
import lzma
import re
import zipfile
import zlib
from typing import IO
from xml.parsers import expat

from django.utils.translation import gettext as _

from petitions.documents.result import Extract, Unreadable
from petitions.lib import limits
from petitions.records.validators import MAX_CHARACTERS

OLE = b"\xd0\xcf\x11\xe0"  # starts a .doc or .msg, and a DOCX that has a password

_ORDER = ["header", "document", "footnotes", "endnotes", "comments", "footer"]
_PART = re.compile(rf"word/({'|'.join(_ORDER)})\d*\.xml", re.IGNORECASE)
# Elements go by their local names, which Strict and Transitional Open XML share.
_SKIPPED = {"Fallback", "pPr", "del", "moveFrom"}  # a second copy, tab stops, and deleted text
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "txbxContent": "\n", "noBreakHyphen": "-", "sym": " "}
_OBJECTS = {"blip", "imagedata", "chart", "relIds", "OLEObject", "altChunk", "contentPart"}
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


def read(data: bytes) -> Extract:
    if data.startswith(OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            return Extract("", [_("This document has a password, so its text could not be read.")])
        raise Unreadable(_("This is an old Office format, such as .doc or .msg. Save it as DOCX, PDF or EML."))
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        limits.require_unzipped_size(archive, limits.DOCUMENT_UNZIPPED_BYTES)
        kinds = {name: match[1].lower() for name in archive.namelist() if (match := _PART.fullmatch(name))}
        if "document" not in kinds.values():
            raise Unreadable
        parts = {name: _Part(archive.open(name)) for name in sorted(kinds, key=lambda n: _ORDER.index(kinds[n]))}
    except (*_ZIP_ERRORS, expat.ExpatError, LookupError) as error:
        raise Unreadable from error
    # Sections repeat their headers, and a picture in one is a letterhead.
    found = Extract("\n".join(dict.fromkeys(part.text.getvalue() for part in parts.values())))
    if any(part.has_object for name, part in parts.items() if kinds[name] not in ("header", "footer")):
        found.unread.append(_("It has pictures, charts or embedded files that were not read."))
    return found


class _Part:
    """Reads one XML member of the archive, up to more text than the form can take."""

    def __init__(self, file: IO[bytes]) -> None:
        self.text, self.has_object, self._skipping = io.StringIO(), False, 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        while self.text.tell() <= 2 * MAX_CHARACTERS:
            chunk = file.read(limits.MEGABYTE)
            self._parser.Parse(chunk, not chunk)
            if not chunk:
                break

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if self._skipping or name in _SKIPPED:
            self._skipping += 1
        elif name == "t":
            self._parser.CharacterDataHandler = self.text.write
        else:
            self.text.write(_MARKS.get(name, ""))
            self.has_object |= name in _OBJECTS

    def _end(self, tag: str) -> None:
        self._parser.CharacterDataHandler = None
        if self._skipping:
            self._skipping -= 1
        elif tag.rpartition(":")[2] == "p":
            self.text.write("\n")

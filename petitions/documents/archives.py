"""ZIP files: the container of DOCX and ODT, and how a WhatsApp conversation is exported."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO
from xml.parsers import expat

from django.utils.translation import gettext as _

from petitions.documents.result import Extract, Reader, Unreadable
from petitions.lib import limits
from petitions.records.validators import MAX_CHARACTERS

_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


@contextmanager
def opened(data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.require_unzipped_size(archive, limits.DOCUMENT_UNZIPPED_BYTES)
            yield archive
    except (*_ERRORS, expat.ExpatError, LookupError) as error:
        raise Unreadable from error


def read(data: bytes, read_embedded: Reader) -> Extract:
    with opened(data) as archive:
        members = [each for each in archive.infolist() if not each.is_dir() and "__MACOSX/" not in each.filename]
        if any(member.flag_bits & 1 for member in members):
            return Extract("", [_("This document has a password, so its text could not be read.")])
        # An archive can be made to hold itself.
        names = [member.filename for member in members if not member.filename.lower().endswith(".zip")]
        found = read_members(archive, names[: limits.DOCUMENT_PAGES], read_embedded)
    if left := len(members) - len(names[: limits.DOCUMENT_PAGES]):
        found.unread.append(_("Further parts not read: %(count)s.") % {"count": left})
    return found


def read_members(archive: zipfile.ZipFile, names: Iterable[str], read_embedded: Reader) -> Extract:
    return sum((read_embedded(archive.read(name), name.rpartition("/")[2]) for name in names), Extract())


class XmlText:
    """Streams the text of an XML member, up to more than an account can hold. Elements go by their local names."""

    skipped: set[str]

    def __init__(self, file: IO[bytes]) -> None:
        self.text, self.elements, self._skipping = io.StringIO(), set[str](), 0
        self.keeping = 0  # characters are kept while this is above zero
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        while self.text.tell() <= 2 * MAX_CHARACTERS:
            chunk = file.read(limits.MEGABYTE)
            parser.Parse(chunk, not chunk)
            if not chunk:
                break

    def start(self, name: str) -> None:
        raise NotImplementedError

    def end(self, name: str) -> None:
        raise NotImplementedError

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if self._skipping or name in self.skipped:
            self._skipping += 1
        else:
            self.elements.add(name)
            self.start(name)

    def _end(self, tag: str) -> None:
        if self._skipping:
            self._skipping -= 1
        else:
            self.end(tag.rpartition(":")[2])

    def _characters(self, text: str) -> None:
        if self.keeping and not self._skipping:
            self.text.write(text)

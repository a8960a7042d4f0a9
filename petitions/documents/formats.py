"""Telling a document's format, and reading it."""

import re
from functools import partial
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from petitions.documents import archives, mail, opendocument, pdf, pictures, sheets, word
from petitions.documents.result import Extract, Inner, Turn, Unreadable
from petitions.documents.scanning import Scanner
from petitions.documents.tidying import CONTROLS, tidy
from petitions.lib import filetypes, limits
from petitions.lib.errors import Refusal
from petitions.lib.filetypes import Kind
from petitions.records.validators import MAX_CHARACTERS

MAX_MESSAGES = 20


def read(data: bytes, filename: str, start: int = 0, seconds: float = float("inf")) -> Turn:
    """A turn that begins no new scan after `seconds`. `start` is how many scans earlier turns have read.

    Refuses a file of which nothing can be read.
    """
    scanner = Scanner(start, seconds)
    found = _read(scanner, data, filename)
    text = tidy(Extract("\n\n".join(scanner.texts))).text if start else found.text
    text = re.sub(r"\n{3,}", "\n\n", text).strip()
    if len(text) > MAX_CHARACTERS:
        found.unread.insert(0, _("The document is too long, so only its beginning was read."))
    if scanner.offered > limits.DOCUMENT_SCANS:
        message = _("Only the first %(count)s pictures or scanned pages are read.")
        found.unread.insert(0, message % {"count": limits.DOCUMENT_SCANS})
    if not text and not found.unread and not scanner.offered:
        found.unread.append(_("This document has no text."))
    unread = list(dict.fromkeys(found.unread))
    if len(unread) > MAX_MESSAGES:
        unread[MAX_MESSAGES:] = [_("Further parts not read: %(count)s.") % {"count": len(unread) - MAX_MESSAGES}]
    return Turn(
        text[:MAX_CHARACTERS],
        unread=[CONTROLS.sub("?", f"{filename}: {message}") for message in unread],
        problems=list(dict.fromkeys(map(_without_names, unread))),
        scans=min(scanner.offered, limits.DOCUMENT_SCANS),
        scans_read=scanner.done,
        machine_read=bool(scanner.texts),
    )


def _read(scanner: Scanner, data: bytes, filename: str) -> Extract:
    embedded = partial(_read_embedded, scanner)
    suffix = PurePosixPath(filename).suffix.lower()
    kind = filetypes.SUFFIXES.get(filetypes.suffix_by_content(data[: filetypes.HEAD]) or suffix)
    if kind in filetypes.RECORDINGS:
        return Extract("", [_("Audio and video are not read. Play the file to know what it holds.")])
    if kind == Kind.PICTURE:
        return tidy(_read_picture(scanner, data))
    if data.startswith((b"PK\x03\x04", word.OLE)):
        if kind == Kind.SPREADSHEET:
            return tidy(sheets.read(data))
        reader = archives if suffix == ".zip" else opendocument if suffix == ".odt" else word
        return tidy(reader.read(data, embedded))
    if suffix == ".eml":
        return tidy(mail.read(data, embedded))
    if b"%PDF-" in data[:1024]:
        return tidy(pdf.read(data, scanner, embedded))
    if data.startswith(b"{\\rtf"):
        raise Unreadable(_("RTF files are not read. Save it as DOCX or PDF."))
    if suffix in (".txt", ".csv", ".tsv"):
        return tidy(_read_text(data))
    raise Unreadable


def _read_embedded(scanner: Scanner, data: bytes, filename: str) -> Extract:
    try:
        return _read(scanner, data, filename).named(filename)
    except Refusal, RecursionError:
        return Extract("", [_("This attachment was not read. Open it to see what it holds.")]).named(filename)


def _read_picture(scanner: Scanner, data: bytes) -> Extract:
    texts = [scanner.read(partial(pictures.page, data, index)) for index in range(pictures.count(data))]
    unread = _("No text was found in a picture. Open it to see what it shows.")
    return Extract("\n\n".join(filter(None, texts)), [unread] if "" in texts else [])


def _read_text(data: bytes) -> Extract:
    from petitions.tables.decoding import decode_lines  # its package is slow to load, and each child starts afresh

    text = "".join(decode_lines(data[: 8 * MAX_CHARACTERS])[0])
    if len(CONTROLS.findall(text)) > max(3, len(text) // 10):
        raise Unreadable
    return Extract(text)


def _without_names(message: str | Inner) -> str:
    if not isinstance(message, Inner):
        return message
    while isinstance(message, Inner):
        message = message.message
    return _("A file inside it: %(message)s") % {"message": message}

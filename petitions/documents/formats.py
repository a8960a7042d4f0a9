"""Telling a document's format, and making its text fit for the form."""

import re

import ftfy
from django.utils.translation import gettext as _

from petitions.documents import mail, pdf, word
from petitions.documents.result import Extract, Unreadable
from petitions.lib.errors import Refusal
from petitions.records.validators import MAX_CHARACTERS

MAX_MESSAGES = 20

_PICTURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|BM.{4}\0{4}|II\*\0|MM\0\*|RIFF.{4}WEBP|.{4}ftyp(hei[cx]|mif1|avif)",
    re.DOTALL,
)
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\ud800-\udfff\ufffd-\uffff]")


def read(data: bytes, filename: str) -> Extract:
    """Refuses what is not a document. Each message in `unread` starts with the name of its file."""
    found = _read(data, filename)
    text = re.sub(r"\n{3,}", "\n\n", found.text).strip()
    if len(text) > MAX_CHARACTERS:
        found.unread.insert(0, _("The document is too long for the form, which has only its beginning."))
    if not text and not found.unread:
        found.unread.append(_("This document has no text. Write the account yourself."))
    unread = [_CONTROLS.sub("?", message) for message in dict.fromkeys(found.unread)]
    if len(unread) > MAX_MESSAGES:
        unread[MAX_MESSAGES:] = [_("Further parts not read: %(count)s.") % {"count": len(unread) - MAX_MESSAGES}]
    return Extract(text[:MAX_CHARACTERS], unread).named(filename)


def _read(data: bytes, filename: str) -> Extract:
    if _PICTURE.match(data):
        return Extract("", [_("This is a picture, and pictures are not read. Open it to see what it shows.")])
    if data.startswith((b"PK", word.OLE)):
        return _tidy(word.read(data))
    if filename.lower().endswith(".eml"):
        return _tidy(mail.read(data, _read_embedded))
    if b"%PDF-" in data[:1024]:
        return _tidy(pdf.read(data, _read_embedded))
    raise Unreadable


def _read_embedded(data: bytes, filename: str) -> Extract:
    try:
        return _read(data, filename).named(filename)
    except Refusal, RecursionError:
        return Extract("", [_("This attachment was not read. Open it to see what it holds.")]).named(filename)


def _tidy(found: Extract) -> Extract:
    # Repairs mojibake and ligatures. Twice the limit leaves room for the blanks that go below.
    text = ftfy.fix_text(
        found.text[: 2 * MAX_CHARACTERS], uncurl_quotes=False, unescape_html=False, remove_control_chars=False
    )
    if len(found.text) > 2 * MAX_CHARACTERS:
        found.unread.append(_("The document is too long for the form, which has only its beginning."))
    if _CONTROLS.search(text):
        found.unread.append(_("Some characters could not be read. Check the text."))
    text = re.sub("[\xad\u200b\u200c\ufeff]", "", _CONTROLS.sub(" ", text)).replace("\xa0", " ")
    return Extract("\n".join(line.rstrip() for line in text.splitlines()), found.unread)

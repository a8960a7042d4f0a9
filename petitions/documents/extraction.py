"""The text of a PDF, a DOCX or an e-mail."""

import email
import email.policy
import io
import re
import threading
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import EmailMessage, MIMEPart
from pathlib import PurePath
from typing import cast

import docx
import lxml.etree
import lxml.html
import pypdfium2
from django.utils.translation import gettext as _
from docx.oxml.ns import qn

from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.records.validators import MAX_CHARACTERS

_PDFIUM = threading.Lock()  # it is not safe for two threads at once
_ATTACHMENTS_READ = 10
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe]")
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_WORD_MARKS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}


@dataclass
class Extract:
    text: str
    warnings: list[str] = field(default_factory=list)


def extract(data: bytes, filename: str) -> Extract:
    """Refuses what is not a document. One whose text cannot be had, or not all of it, comes with a warning."""
    found = _from_mail(data) if PurePath(filename).suffix.lower() == ".eml" else _from_file(data)
    text = _CONTROLS.sub("", "\n".join(line.rstrip() for line in found.text.splitlines()))
    found.text = unicodedata.normalize("NFC", re.sub(r"\n{3,}", "\n\n", text).replace("\xa0", " ").strip())
    if "\ufffd" in found.text:
        found.warnings.append(_("Some characters could not be read. Check the text."))
    if len(found.text) > MAX_CHARACTERS:
        found.text = found.text[:MAX_CHARACTERS]
        found.warnings.append(_("The document is too long for the form, which has only its beginning."))
    if not found.text and not found.warnings:
        found.warnings.append(_("This document has no text. Write the account yourself."))
    return found


def _from_file(data: bytes) -> Extract:
    if data.startswith(b"PK"):
        return _from_docx(data)
    if b"%PDF-" in data[:1024]:
        return _from_pdf(data)
    raise _unreadable()


def _from_pdf(data: bytes) -> Extract:
    with _PDFIUM:
        try:
            with pypdfium2.PdfDocument(data) as pdf:
                pdf.init_forms()
                count = len(pdf)
                pages = [_page_text(pdf, n) for n in range(min(count, limits.DOCUMENT_PAGES))]
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                return Extract("", [_("This PDF has a password, so its text could not be read.")])
            raise _unreadable() from error
    found = Extract("\n\n".join(pages))
    blank = [str(number) for number, text in enumerate(pages, start=1) if not text.strip()]
    if len(blank) == len(pages):
        found.warnings.append(_("This PDF has no text: it is probably a scan. Write the account yourself."))
    elif blank:
        found.warnings.append(_("Pages with no text, perhaps scanned: %(pages)s.") % {"pages": ", ".join(blank)})
    if count > len(pages):
        found.warnings.append(_("Only the first %(count)s pages were read.") % {"count": len(pages)})
    return found


def _page_text(pdf: pypdfium2.PdfDocument, index: int) -> str:
    if pdf.formenv:  # what was typed into a form is no part of its page until then
        pdf[index].flatten()
    return pdf[index].get_textpage().get_text_bounded()


def _from_docx(data: bytes) -> Extract:
    try:
        limits.require_unzipped_size(zipfile.ZipFile(io.BytesIO(data)), limits.DOCUMENT_UNZIPPED_BYTES)
        body = docx.Document(io.BytesIO(data)).element.body
    except (zipfile.BadZipFile, zlib.error, lxml.etree.LxmlError, KeyError, ValueError, RuntimeError) as error:
        raise _unreadable() from error
    # The library's paragraphs leave out tables, text boxes, form fields and tracked insertions.
    lxml.etree.strip_elements(body, _FALLBACK, qn("w:pPr"), qn("w:del"), qn("w:moveFrom"))
    marks = _WORD_MARKS | {qn("w:p"): "\n"}
    return Extract("".join(marks.get(node.tag) or node.text or "" for node in body.iter(qn("w:t"), *marks)))


def _from_mail(data: bytes) -> Extract:
    """The subject, the message and the attached documents. The sender stays out: they may be anonymous."""
    try:
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
        if not any(name in message for name in ("From", "Subject", "Content-Type")):
            raise _unreadable()
        parts = list(message.walk())
        forwarded = [part.get_content() for part in parts if part.get_content_type() == "message/rfc822"]
        extracts = [Extract(str(message["Subject"] or "")), *map(_from_body, [message, *forwarded])]
        extracts += [_from_attachment(part, n) for n, part in enumerate(filter(_is_attachment, parts))]
    except (LookupError, ValueError, RecursionError) as error:
        raise _unreadable() from error
    warnings = [warning for each in extracts for warning in each.warnings]
    return Extract("\n\n".join(each.text for each in extracts), warnings[:_ATTACHMENTS_READ])


def _from_body(message: EmailMessage) -> Extract:
    if (body := message.get_body(("plain", "html"))) is None:
        return Extract("")
    # Without a declared character set the library would assume ASCII, and spoil every accent.
    text = body.get_content() if body.get_content_charset() else _payload(body).decode(errors="replace")
    return Extract(_without_markup(text) if body.get_content_subtype() == "html" else text)


def _is_attachment(part: EmailMessage) -> bool:
    """Not the pictures inside the message, which are mostly logos."""
    kind = part.get_content_maintype()
    inline = kind == "text" or (kind == "image" and "Content-ID" in part)
    return not part.is_multipart() and (part.is_attachment() or not inline)


def _from_attachment(part: EmailMessage, number: int) -> Extract:
    found = Extract("")
    if number < _ATTACHMENTS_READ:
        with suppress(Refusal):
            found = _from_file(_payload(part))
    if found.warnings or not found.text.strip():
        name = _CONTROLS.sub("", part.get_filename("?"))
        found.warnings = [_("Open the message to see its attachment “%(name)s”.") % {"name": name}]
    return found


def _payload(part: MIMEPart) -> bytes:
    return cast(bytes, part.get_payload(decode=True))


def _without_markup(html: str) -> str:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    page = lxml.html.document_fromstring(f"{' '.join(html.split())}<br>".encode(errors="replace"), parser)
    lxml.etree.strip_elements(page, "head", "script", "style", with_tail=False)
    for node in page.iter("br", "p", "div", "li", "tr", "td", "blockquote", "h1", "h2", "h3"):
        node.tail = f"\n{node.tail or ''}"
    return "\n".join(line.strip() for line in page.text_content().splitlines())


def _unreadable() -> Refusal:
    return Refusal(_("The file is damaged, or is not a PDF, DOCX or EML."))

"""An e-mail's subject, text parts and attachments, in order. The sender stays out: they may be anonymous."""

import email
import email.errors
import email.header
import re
from email.message import Message
from typing import cast

import chardet
import lxml.html
from chardet.registry import lookup_encoding
from django.utils.translation import gettext as _
from inscriptis.css_profiles import CSS_PROFILES
from inscriptis.html_engine import Inscriptis
from inscriptis.model.config import ParserConfig

from petitions.documents.result import Extract, Reader, Unreadable

_FORWARDED = "application/x-forwarded-message"
_SIGNATURE = re.compile(r"application/(x-)?(pkcs7|pgp)-signature")


class _Part(Message):
    def get_content_type(self) -> str:
        """Keeps the parser out of a forwarded message, which it would read without undoing its base64."""
        kind = super().get_content_type()
        if kind in ("message/rfc822", "message/global"):
            return _FORWARDED
        return "text/plain" if kind.startswith("message/") else kind


def read(data: bytes, read_attachment: Reader) -> Extract:
    try:
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), _Part)
        if not any(name in message for name in ("From", "Subject", "Content-Type")):
            raise Unreadable
        found = Extract(decode_header(message.get("Subject", ""))) + _read_part(message, read_attachment)
    except (email.errors.MessageError, LookupError, ValueError, RecursionError) as error:
        raise Unreadable from error
    defects = [defect for part in message.walk() for defect in part.defects]
    if any(isinstance(defect, email.errors.CloseBoundaryNotFoundDefect) for defect in defects):
        found.unread.append(_("The message is cut short, so its end may be missing."))
    return found


def _read_part(part: Message, read_attachment: Reader) -> Extract:
    kind = part.get_content_type()
    if part.is_multipart():
        parts = [_read_part(cast(Message, each), read_attachment) for each in part.get_payload()]
        return _merge(parts) if kind == "multipart/alternative" else sum(parts, Extract())
    if _SIGNATURE.fullmatch(kind):
        return Extract()
    data, filename = cast(bytes, part.get_payload(decode=True)), decode_header(part.get_filename(""))
    if kind == "text/html":
        return _from_html(_decode(data, part.get_content_charset()))
    if kind == "text/plain" or (kind == "application/octet-stream" and filename.lower().endswith(".txt")):
        text = _decode(data, part.get_content_charset())
        flowed, delsp = (str(part.get_param(name)).lower() for name in ("format", "delsp"))
        return Extract(_unflow(text, delete_space=delsp == "yes") if flowed == "flowed" else text)
    if kind == _FORWARDED and not filename.lower().endswith(".eml"):
        filename = (filename or _("forwarded message")) + ".eml"
    return read_attachment(data, filename or kind)


def _merge(alternatives: list[Extract]) -> Extract:
    """The last alternative is the richest. The others add only the lines that are mostly missing from it."""
    merged = Extract()
    for each in reversed(alternatives):
        known = set(_words(merged.text))
        lines = [(line, _words(line)) for line in each.text.splitlines()]
        new = [line for line, words in lines if not known or 2 * sum(w in known for w in words) < len(words)]
        merged += Extract("\n".join(new), each.unread)
    return merged


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def decode_header(value: str) -> str:
    pieces = email.header.decode_header(value)
    text = "".join(piece if isinstance(piece, str) else _decode(piece, label) for piece, label in pieces)
    return " ".join(text.split())


def _decode(data: bytes, label: str | None) -> str:
    """Mail programs omit or mistake the label, so it is only one of the candidates."""
    candidates = ["utf-8", "utf-16", "cp1252", lookup_encoding(label or "") or "utf-8"]
    encoding = chardet.detect(data, include_encodings=candidates, prefer_superset=True)["encoding"]
    return data.decode(encoding or "utf-8", "replace")


def _unflow(text: str, *, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next one of the same depth of quoting."""
    pieces, open_depth = [], None
    for line in text.splitlines():
        rest = line.lstrip(">")
        depth, rest = len(line) - len(rest), rest.removeprefix(" ")
        if depth != open_depth:
            pieces.append(f"\n{'>' * depth} " if depth else "\n")
        open_depth = depth if rest.endswith(" ") and rest != "-- " else None
        pieces.append(rest[:-1] if delete_space and open_depth is not None else rest)
    return "".join(pieces)


def _from_html(html: str) -> Extract:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    # A browser shows what follows these closing tags, and lxml drops it.
    page = lxml.html.document_fromstring(re.sub(r"(?i)</(body|html)>", "", f"<br>{html}").encode(), parser)
    for node in page.iter("table", "tr", "td", "th", "caption"):
        node.tag = "div"  # e-mails use tables for layout, and side by side their lines would interleave
    text = Inscriptis(page, ParserConfig(css=CSS_PROFILES["strict"])).get_text()
    found = Extract("\n".join(line.strip() for line in text.splitlines()))
    if page.xpath("//img[starts-with(@src, 'data:')]"):
        found.unread.append(_("It has pictures, charts or embedded files that were not read."))
    return found

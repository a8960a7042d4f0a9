"""Parsing one message. Only the child process of `parsed.parse` imports this."""

import hashlib
import re
import signal
from base64 import encodebytes
from contextlib import suppress
from datetime import UTC
from email import message_from_bytes
from email.message import Message
from email.parser import BytesHeaderParser
from email.utils import getaddresses, parsedate_to_datetime

from django.utils.translation import gettext as _

from petitions.documents import mail
from petitions.documents.result import Extract
from petitions.documents.tidying import tidy
from petitions.mailbox.parsed import BLANK, Origin, Parsed
from petitions.records.validators import MAX_CHARACTERS

MAX_FIELD = 200
MAX_IDS = 100
OVERLAP = 1000  # characters, so that no sentence is only ever screened in halves

_MESSAGE_ID = re.compile(r"<[!-;=?-~]{3,250}>")
_AUTOMATIC_SUBJECT = re.compile(
    r"\W*(resposta autom[aá]tica|auto.?resposta|aus[eê]ncia tempor[aá]ria|fora do escrit[oó]rio"
    r"|automatic reply|auto.?(reply|response)|out of (the )?office|auto:)",
    re.IGNORECASE,
)


class _OutOfTime(BaseException):
    """Not an `Exception`, which a library might catch."""


def parse_within(original: bytes, seconds: int) -> Parsed | None:
    """A failure is only this message's, so that a hostile one does not take the rest of its batch with it."""

    def give_up(*signal_and_frame: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGPROF, give_up)
    try:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        return _parse(original)
    except Exception, _OutOfTime:
        return None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def rewrite(original: bytes, secret: re.Pattern[bytes]) -> bytes:
    try:
        message = message_from_bytes(original)
        for part in message.walk():
            if isinstance(data := part.get_payload(decode=True), bytes) and secret.search(data):
                del part["Content-Transfer-Encoding"]
                part["Content-Transfer-Encoding"] = "base64"
                part.set_payload(encodebytes(secret.sub(BLANK.encode(), data)).decode())
        return secret.sub(BLANK.encode(), message.as_bytes())
    except Exception:
        return b""


def _parse(original: bytes) -> Parsed:
    files: list[tuple[str, bytes]] = []

    def keep(data: bytes, filename: str) -> Extract:
        files.append((filename, data))
        return Extract()

    body = mail.read(original, keep)
    if len(whole := body.text.strip()) > MAX_CHARACTERS:
        rest = whole[MAX_CHARACTERS - OVERLAP :].encode(errors="replace")
        files.insert(0, (_("rest-of-the-message") + ".txt", rest))
        body.unread.append(_("The text is too long for the account. The rest of it is attached."))
    body = tidy(Extract(whole[:MAX_CHARACTERS], body.unread))

    headers = BytesHeaderParser().parsebytes(original.lstrip())
    senders = getaddresses([_value(headers, "From")], strict=False)
    parsed = Parsed(
        text=re.sub(r"\n{3,}", "\n\n", body.text).strip()[:MAX_CHARACTERS],
        subject=_words(headers, "Subject")[:MAX_FIELD],
        name=_words(headers, "From").rpartition("<")[0].strip("\"' ")[:MAX_FIELD],
        address=next((each for _name, each in senders if re.fullmatch("[!-~]{1,64}@[!-~]{1,130}", each)), ""),
        files=files,
        problems=list(dict.fromkeys(map(str, body.unread))),
        quoted_ids=_MESSAGE_ID.findall(_value(headers, "In-Reply-To") + _value(headers, "References"))[:MAX_IDS],
    )
    with suppress(ValueError, OverflowError):
        written = parsedate_to_datetime(_value(headers, "Date"))
        parsed.written = written.replace(tzinfo=written.tzinfo or UTC)
    parsed.origin = _origin(headers, parsed)
    if parsed.origin == "bounce":  # which quotes the headers of the message that it reports on
        source = original[: 10 * MAX_CHARACTERS].decode("latin-1")
        parsed.quoted_ids += _MESSAGE_ID.findall(source)[:MAX_IDS]
        actions = re.findall(r"(?m)^action: *(\w+)", source.lower())
        parsed.is_undelivered = "failed" in actions or not actions
    if message_id := _value(headers, "Message-ID").strip():
        # With the content, because some programs give every message the same Message-ID.
        hashes = [hashlib.sha256(data).hexdigest() for _name, data in files]
        moment = parsed.written and parsed.written.timestamp()
        content = [message_id, parsed.address, moment, parsed.text.split(), hashes]
        parsed.fingerprint = hashlib.sha256(ascii(content).encode()).hexdigest()
    return parsed


def _origin(headers: Message, parsed: Parsed) -> Origin:
    """By RFC 3834, 3464 and 8098, and by what older systems do instead."""
    report = str(headers.get_param("report-type", "")).lower()
    submitted = _value(headers, "Auto-Submitted").partition(";")[0].strip().lower()
    precedence = _value(headers, "Precedence").strip().lower()
    has_no_return = _value(headers, "Return-Path").strip() == "<>"
    from_server = re.search(r"(?i)(^|<)(mailer-daemon|postmaster)\b", _value(headers, "From"))
    if report.endswith("delivery-status") or "X-Failed-Recipients" in headers or from_server:
        return "bounce"
    if (
        submitted.startswith("auto-replied")
        or precedence == "auto_reply"
        or report.endswith("disposition-notification")
        or any(name in headers for name in ("X-Autoreply", "X-Autorespond"))
        or (has_no_return and parsed.quoted_ids)
    ):
        return "automatic_reply"
    # A forwarding rule or a site's form also says "auto-generated", so a person decides about these.
    is_automated = submitted not in ("", "no") or precedence in ("bulk", "junk", "list") or has_no_return
    if _AUTOMATIC_SUBJECT.match(parsed.subject):
        return "automatic_reply" if is_automated or parsed.quoted_ids else "automated"
    if _value(headers, "X-Spam-Flag").strip().lower() == "yes":
        return "spam"
    return "automated" if is_automated or "List-Id" in headers or "List-Unsubscribe" in headers else ""


def _value(headers: Message, name: str) -> str:
    return str(headers.get(name, ""))[: 10 * OVERLAP]


def _words(headers: Message, name: str) -> str:
    return tidy(Extract(mail.decode_header(headers.get(name, ""))[:OVERLAP])).text

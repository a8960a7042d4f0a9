"""Taking Triagem's own words out of a message that quotes them."""

import re
from dataclasses import replace

from django.utils.translation import gettext as _

from petitions.answers import codes, replies, wording
from petitions.answers.models import AnswerSettings, Correspondence
from petitions.mailbox.parsed import BLANK, Parsed, blank_out

SHORTEST_QUOTE = 12  # words in a row. Fewer may be the citizen's own.
MAX_CODES = 100
SEARCHED_BYTES = 1_000_000  # of the source, which also has any forwarded message
_CODE = re.compile(rf"\b[{codes.ALPHABET}]{{4}}(?:-[{codes.ALPHABET}]{{4}}){{2}}\b", re.IGNORECASE | re.ASCII)


def without_ours(original: bytes, parsed: Parsed) -> tuple[bytes, Parsed]:
    """Whoever reads a secret code can act as its citizen, so even the original loses it."""
    issued = _issued_codes(f"{parsed.text} {original[:SEARCHED_BYTES].decode('latin-1')}")
    parsed = replace(parsed, text=_without_quotes(parsed.text, parsed.quoted_ids))
    if not issued:
        return original, parsed
    pattern = "(?i)" + "|".join(issued)
    forwarded = [data for name, data in parsed.files if name.lower().endswith(".eml")]
    blanked = dict(zip([original, *forwarded], blank_out([original, *forwarded], pattern), strict=True))
    parsed.files = [(name, blanked.get(data, data)) for name, data in parsed.files]
    parsed.text, parsed.subject = (re.sub(pattern, BLANK, text) for text in (parsed.text, parsed.subject))
    if not blanked[original]:
        parsed.problems = [*parsed.problems, _("The original was not kept, because it shows a secret code.")]
    return blanked[original], parsed


def _issued_codes(text: str) -> list[str]:
    if not (found := list(dict.fromkeys(code.replace("-", "").upper() for code in _CODE.findall(text)))):
        return []
    return [codes.formatted(each.code) for each in Correspondence.objects.filter(code__in=found[:MAX_CODES])]


def _without_quotes(text: str, message_ids: list[str]) -> str:
    """Screening would take our words for the citizen's. A line marked as quoted stays unless we wrote it."""
    if not (quoted := list(replies.quoted(message_ids))):
        return text
    config = AnswerSettings.get()
    sent = _words(" ".join(wording.write(message, config).body for message in quoted))
    lines, kept, start = text.splitlines(), [], 0
    while start < len(lines):
        end, run = start, ""
        while end < len(lines) and f"{run}{(more := _words(lines[end]))} " in f"{sent} ":
            end, run = end + 1, run + more
        if run.count(" ") < SHORTEST_QUOTE:
            end = max(end, start + 1)
            kept += lines[start:end]
        start = end
    return "\n".join(kept)


def _words(text: str) -> str:
    """Each with a space before it."""
    return "".join(f" {word}" for word in re.findall(r"\w+", text.casefold()))

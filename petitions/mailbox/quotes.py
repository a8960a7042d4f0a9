"""Taking Triagem's own words out of a message that quotes them. The original keeps them."""

import re
from dataclasses import replace

from petitions.answers import codes, replies, wording
from petitions.answers.models import AnswerSettings, Correspondence
from petitions.mailbox.parsed import Parsed
from petitions.records import covering

SHORTEST_QUOTE = 12  # words in a row. Fewer may be the citizen's own.
MAX_CODES = 100
_CODE = re.compile(rf"\b[{codes.ALPHABET}]{{4}}(?:-[{codes.ALPHABET}]{{4}}){{2}}\b", re.IGNORECASE | re.ASCII)


def without_ours(parsed: Parsed) -> Parsed:
    text = _without_quotes(parsed.text, parsed.quoted_ids)
    return replace(parsed, text=_without_codes(text), subject=_without_codes(parsed.subject))


def _without_codes(text: str) -> str:
    """Whoever reads a secret code can act as its citizen."""
    found = {match.span(): match[0].replace("-", "").upper() for match in _CODE.finditer(text)}
    if not found:
        return text
    known = Correspondence.objects.filter(code__in=list(found.values())[:MAX_CODES])
    issued = set(known.values_list("code", flat=True))
    return covering.overwrite(text, [span for span, code in found.items() if code in issued])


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

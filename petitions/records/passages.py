"""The only writer of `covered`: the passages that staff covered by hand, where software missed them."""

import re
from difflib import SequenceMatcher
from itertools import accumulate

from petitions.records import covering, search
from petitions.records.covering import Span
from petitions.records.models import Identity, Petition


def store(petition: Petition, passages: list[str]) -> None:
    petition.change(covered=passages)
    search.index([petition])


def texts_of(petition: Petition) -> list[str]:
    """What is shown with its passages covered: the account, its earlier versions, additions and notes."""
    earlier = petition.earlier_texts.filter(field="text").values_list("text", flat=True)
    added = petition.additions.values_list("text", flat=True)
    return [petition.text, *earlier, *added, *petition.notes.values_list("text", flat=True)]


def keep_covered(before: Petition, petition: Petition) -> None:
    """After a correction, whose earlier text has been stored, cover whatever was covered and would now show."""
    if not (before.has_covered_text and petition.has_covered_text):
        return

    def covered_before(text: str) -> list[Span]:
        if petition.identity == Identity.IDENTIFIED:
            return covering.find_passages(text, before.covered)
        return covering.find_covered(before, text)

    spans_by_text = {text: covered_before(text) for text in texts_of(petition)[1:]}
    spans_by_text[petition.text] = _map_spans(covered_before(before.text), before.text, petition.text)
    cover_exposed(petition, spans_by_text)


def cover_exposed(petition: Petition, spans_by_text: dict[str, list[Span]]) -> None:
    """Store as passages those spans that nothing else covers."""
    exposed = []
    for text, spans in spans_by_text.items():
        shown = petition.readable(text)
        exposed += [_whole_words(text, *span) for span in spans if any(map(str.isalnum, shown[slice(*span)]))]
    if exposed:
        store(petition, list(dict.fromkeys([*petition.covered, *exposed])))


def _whole_words(text: str, start: int, end: int) -> str:
    """A passage matches only whole words, so a span that starts or ends inside one is widened."""
    while start and text[start - 1 : start + 1].isalnum():
        start -= 1
    while end < len(text) and text[end - 1 : end + 1].isalnum():
        end += 1
    return text[start:end].strip()


def _map_spans(spans: list[Span], old: str, new: str) -> list[Span]:
    """Where spans of the old text lie in the new one, by a diff of words. Rewritten words count as the span's."""
    if not spans or old == new:
        return spans
    old_words, new_words = (re.findall(r"\w+\s*|\W\s*", text) for text in (old, new))
    old_at, new_at = ([0, *accumulate(map(len, words))] for words in (old_words, new_words))
    blocks = [
        (tag == "equal", old_at[a], old_at[b], new_at[c], new_at[d])
        for tag, a, b, c, d in SequenceMatcher(None, old_words, new_words).get_opcodes()
    ]
    mapped = []
    for start, end in spans:
        parts = [
            (max(start, a) - a + c, min(end, b) - a + c) if equal else (c, d)
            for equal, a, b, c, d in blocks
            if a < end and start < b and c < d
        ]
        if parts:
            mapped.append((parts[0][0], parts[-1][1]))
    return mapped

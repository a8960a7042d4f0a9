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


def keep_covered(before: Petition, petition: Petition) -> None:
    """After a correction, cover by hand whatever was covered and would now show."""
    if petition.identity == Identity.IDENTIFIED:
        spans = covering.find_passages(before.text, before.covered)
    else:
        spans = covering.find_covered(before, before.text)
    exposed = [
        text[start:end].strip()
        for text, places in [(before.text, spans), (petition.text, _follow(spans, before.text, petition.text))]
        for shown in [petition.readable(text)]
        for start, end in places
        if any(map(str.isalnum, shown[start:end]))
    ]
    if exposed:
        petition.change(covered=list(dict.fromkeys([*petition.covered, *exposed])))


def _follow(spans: list[Span], old: str, new: str) -> list[Span]:
    """Where spans of the old text lie in the new one, by a diff of words. Rewritten words count as the span's."""
    if not spans:
        return []
    old_words, new_words = (re.findall(r"\w+\s*|\W\s*", text) for text in (old, new))
    old_at, new_at = ([0, *accumulate(map(len, words))] for words in (old_words, new_words))
    blocks = [
        (tag == "equal", old_at[a], old_at[b], new_at[c], new_at[d])
        for tag, a, b, c, d in SequenceMatcher(None, old_words, new_words).get_opcodes()
    ]
    followed = []
    for start, end in spans:
        parts = [
            (max(start, a) - a + c, min(end, b) - a + c) if equal else (c, d)
            for equal, a, b, c, d in blocks
            if a < end and start < b and c < d
        ]
        if parts:
            followed.append((parts[0][0], parts[-1][1]))
    return followed

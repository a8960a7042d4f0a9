"""Passages covered by hand, where software missed what identifies someone. The only writer of `covered`."""

import re
from difflib import SequenceMatcher
from itertools import accumulate

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import Role, User
from petitions.records import covering, history, search
from petitions.records.covering import MARK, Span, blank_out
from petitions.records.models import Identity, Petition

__all__ = ["blank_out"]

COVERED = audit.action("petition.passage_covered", _("Covered a passage"))
UNCOVERED = audit.action("petition.passage_uncovered", _("Uncovered a passage"))

MAX_PASSAGE = 1000


@transaction.atomic
def cover(user: User, petition_id: int, passage: str) -> None:
    """Cover a passage wherever it occurs: in the account, its earlier versions, the notes and file names."""
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if len(passage) > MAX_PASSAGE:
        raise Refusal(gettext("Cover up to %(limit)s characters at a time.") % {"limit": MAX_PASSAGE})
    if sum(map(str.isalnum, passage)) < 2:
        raise Refusal(gettext("Select or type the passage to cover."))
    for text in texts_of(petition):
        # Only what the person can read is searched, or the answer would confirm a guess at a covered name.
        shown = petition.readable(text)
        for start, end in covering.find_passages(shown, [passage]):
            if shown[start:end].count(MARK) == passage.count(MARK):
                _store(petition, [*petition.covered, text[start:end]])
                history.log(user, COVERED, petition)
                return
    raise Refusal(gettext("That passage is not readable in this petition. Copy whole words, as they appear."))


@transaction.atomic
def uncover(user: User, petition_id: int, revision: int, number: int, reason: str) -> None:
    """`number` is the passage's place in `covered`, as of that revision."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if petition.revision != revision or not 0 <= number < len(petition.covered):
        raise Conflict(gettext("Someone changed this petition while you were editing. Open it again."))
    history.log_with_reason(user, UNCOVERED, petition, reason)
    _store(petition, petition.covered[:number] + petition.covered[number + 1 :])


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


def texts_of(petition: Petition) -> list[str]:
    return [
        petition.text,
        *petition.earlier_texts.values_list("text", flat=True),
        *petition.notes.values_list("text", flat=True),
        *petition.attachments.values_list("filename", flat=True),
    ]


def _store(petition: Petition, passages: list[str]) -> None:
    petition.change(covered=passages)
    search.index([petition])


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

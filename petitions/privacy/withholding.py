"""Covering by hand what software missed. Anyone who reads the petition covers; only a prosecutor uncovers."""

from typing import NamedTuple

from django.db import transaction
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.models import Role, User
from petitions.records import covering, history, parts, passages
from petitions.records.covering import MARK
from petitions.records.models import Petition

COVERED = audit.action("petition.passage_covered", _("Covered a passage"))
UNCOVERED = audit.action("petition.passage_uncovered", _("Uncovered a passage"))

MAX_PASSAGE = 1000
CONTEXT = 40  # characters


class CoveredPassage(NamedTuple):
    key: str
    before: str
    after: str


@transaction.atomic
def cover(user: User, petition_id: int, passage: str) -> None:
    """Cover a passage wherever it occurs: in the account, its earlier versions, the notes and file names."""
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if len(passage) > MAX_PASSAGE:
        raise Refusal(_("Cover up to %(limit)s characters at a time.") % {"limit": MAX_PASSAGE})
    if sum(map(str.isalnum, passage)) < 2:
        raise Refusal(_("Select or type the passage to cover."))
    # Only what the person can read is searched, or the answer would confirm a guess at a covered name.
    filenames = [] if petition.has_covered_text else petition.attachments.values_list("filename", flat=True)
    for text in [*passages.texts_of(petition), *filenames]:
        shown = petition.readable(text)
        for start, end in covering.find_passages(shown, [passage]):
            if shown[start:end].count(MARK) == passage.count(MARK):
                for each in [petition, *_copies_showing(petition, text[start:end])]:
                    passages.store(each, [*each.covered, text[start:end]])
                    history.log(user, COVERED, each)
                return
    raise Refusal(_("That passage is already covered, or is not in this petition. Copy whole words."))


@transaction.atomic
def uncover(user: User, petition_id: int, key: str, reason: str) -> None:
    """What software covers for a withheld or anonymous petitioner stays covered."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    kept = [passage for passage in petition.covered if _key(petition, passage) != key]
    if kept == petition.covered:
        history.require_repeat(user, petition, UNCOVERED, note=reason)
    else:
        history.log_with_reason(user, UNCOVERED, petition, reason)
        passages.store(petition, kept)


def covered_by_hand(petition: Petition) -> list[CoveredPassage]:
    """Each passage by the words around its first occurrence, so that choosing one does not show it."""
    if not petition.covered:
        return []
    texts = {text: petition.readable(text) for text in passages.texts_of(petition)}
    found = []
    for passage in petition.covered:
        contexts = (
            (shown[max(0, start - CONTEXT) : start], shown[end : end + CONTEXT])
            for text, shown in texts.items()
            for start, end in covering.find_passages(text, [passage])
        )
        found.append(CoveredPassage(_key(petition, passage), *next(contexts, ("", ""))))
    return found


def _copies_showing(petition: Petition, passage: str) -> list[Petition]:
    """The petitions that a split links to this one, and in which the passage is not yet covered by hand."""
    return [
        other
        for other in parts.lock_all(parts.family([petition.pk]) - {petition.pk})
        if passage not in other.covered
        and any(covering.find_passages(text, [passage]) for text in passages.texts_of(other))
    ]


def _key(petition: Petition, passage: str) -> str:
    """Keyed, because a plain hash could be matched against a guess."""
    return salted_hmac("covered passage", f"{petition.pk} {passage}", algorithm="sha256").hexdigest()

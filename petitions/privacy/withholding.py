"""Covering by hand what software missed. Anyone who reads the petition covers; only a prosecutor uncovers."""

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import Role, User
from petitions.records import covering, history, passages
from petitions.records.covering import MARK, blank_out
from petitions.records.models import Petition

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
                passages.store(petition, [*petition.covered, text[start:end]])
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
    passages.store(petition, petition.covered[:number] + petition.covered[number + 1 :])


def texts_of(petition: Petition) -> list[str]:
    return [
        petition.text,
        *petition.earlier_texts.values_list("text", flat=True),
        *petition.notes.values_list("text", flat=True),
        *petition.attachments.values_list("filename", flat=True),
    ]

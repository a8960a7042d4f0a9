"""The review of history: two queues of old records, for the prosecutors of the units that hold them."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from petitions.learning.models import Doubt
from petitions.lib.errors import Conflict
from petitions.office.models import Role, User
from petitions.records.models import Petition, Source, State
from petitions.review import claims, labelling, queue
from petitions.review.models import Decision


def waiting_for(user: User, *, unlabelled: bool) -> QuerySet[Doubt]:
    records = Petition.objects.answered_for_by(user).filter(state=State.HISTORY, redacted=False)
    unchanged = Doubt.objects.filter(records.as_owners(), revision=F("petition__revision"))
    return unchanged.filter(unlabelled=unlabelled, decision=None)


def claim_next(user: User, *, unlabelled: bool) -> Doubt | None:
    skipped = queue.skips(user)
    taken = Petition.objects.filter(claimed_by__isnull=False).exclude(claims.free_for(user))
    free = waiting_for(user, unlabelled=unlabelled).exclude(petition__in=skipped).exclude(petition__in=taken)
    while doubt := free.select_related("petition").order_by("position").first():
        if claims.claim(user, doubt.petition):
            claims.release(user, keep=doubt.petition_id)
            return doubt
    return None


@transaction.atomic
def decide(user: User, petition_id: int, revision: int, choice: labelling.Choice) -> Decision:
    """Give an old record its area, or confirm the one it has. Nothing is forwarded, and no clock starts."""
    petition = _lock(user, petition_id)
    doubt = Doubt.objects.filter(petition=petition, revision=revision, decision=None).first()
    if doubt is None or petition.revision != revision:
        raise Conflict(_("This record was decided or changed after you opened it."))
    doubt.decision = labelling.record(user, petition, choice, Source.SEEN)
    doubt.save()
    petition.change(claimed_by=None, claimed_until=None)
    return doubt.decision


@transaction.atomic
def undo(user: User, petition_id: int, decision_id: int) -> Doubt:
    petition = _lock(user, petition_id)
    decision = labelling.standing(petition)
    if decision is None or decision.pk != decision_id or not hasattr(decision, "doubt"):
        raise Conflict(_("This record was decided or changed after you opened it."))
    labelling.revoke(user, petition, decision)
    doubt = decision.doubt
    doubt.petition, doubt.revision, doubt.decision = petition, petition.revision, None
    doubt.save()
    claims.claim(user, petition)
    return doubt


def _lock(user: User, petition_id: int) -> Petition:
    user.require(Role.PROSECUTOR)
    return Petition.objects.answered_for_by(user).filter(state=State.HISTORY, redacted=False).lock(petition_id)

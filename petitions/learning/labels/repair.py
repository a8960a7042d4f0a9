"""The review of history: two queues of old records, for the prosecutors of the units that hold them."""

from django.db import transaction
from django.db.models import F, QuerySet

from petitions.learning.models import LabelIssue
from petitions.office import audit
from petitions.office.models import Area, Role, User
from petitions.records import history
from petitions.records.models import Outcome, Petition, Source, State
from petitions.review import claims, decisions, labelling, queue
from petitions.review.models import Decision


def waiting_for(user: User, *, unlabelled: bool) -> QuerySet[LabelIssue]:
    records = Petition.objects.decidable_by(user).filter(state=State.HISTORY, redacted=False)
    unchanged = LabelIssue.objects.filter(records.as_exists(), revision=F("petition__revision"))
    return unchanged.filter(unlabelled=unlabelled, decision=None)


def decided_by(user: User) -> QuerySet[Decision]:
    """A person's decisions in these queues, newest first."""
    records = Petition.objects.decidable_by(user).filter(redacted=False)
    decided = LabelIssue.objects.filter(records.as_exists(), decision__user=user)
    return Decision.objects.filter(pk__in=decided.values("decision")).order_by("-pk")


def claim_next(user: User, *, unlabelled: bool) -> LabelIssue | None:
    skipped = queue.skips(user)
    taken = Petition.objects.filter(claimed_by__isnull=False).exclude(claims.free_for(user))
    free = waiting_for(user, unlabelled=unlabelled).exclude(petition__in=skipped).exclude(petition__in=taken)
    in_order = free.select_related("petition").order_by("position")
    petition = claims.claim_next(user, lambda: head.petition if (head := in_order.first()) else None)
    return petition.label_issue if petition else None


@transaction.atomic
def decide(user: User, petition_id: int, revision: int, choice: labelling.Choice) -> Decision:
    """Give an old record its area, or confirm the one it has. Nothing is forwarded, and no clock starts."""
    petition = _lock(user, petition_id)
    if first := labelling.repeated_decision(user, petition, revision, choice):
        return first
    issue = LabelIssue.objects.filter(petition=petition, revision=revision, decision=None).first()
    if issue is None or petition.revision != revision:
        raise decisions.conflict_over(petition)
    issue.decision = labelling.record(user, petition, choice, Source.SEEN)
    issue.save()
    claims.clear(petition)
    return issue.decision


@transaction.atomic
def correct(user: User, petition_id: int, area: Area | None = None, outcome: Outcome | None = None) -> None:
    """Relabel any old record, from its own page. An earlier decision is undone."""
    petition, choice = _lock(user, petition_id), labelling.Choice(area, outcome=outcome)
    earlier = labelling.current_decision(petition)
    if earlier and (earlier.area, earlier.outcome or None) == (area, outcome):
        history.require_repeat(user, petition, labelling.DECIDED)
        return
    if earlier:
        labelling.revoke(user, petition, earlier)
    decision = labelling.record(user, petition, choice, Source.SEEN)
    LabelIssue.objects.filter(petition=petition).exclude(decision=None).update(decision=decision)


@transaction.atomic
def undo(user: User, petition_id: int, decision_id: int) -> LabelIssue:
    petition = _lock(user, petition_id)
    issue = LabelIssue.objects.filter(petition=petition, decision=decision_id).first()
    if issue is None or issue.decision is None:
        raise decisions.conflict_over(petition)
    labelling.revoke(user, petition, issue.decision)
    issue.petition, issue.revision, issue.decision = petition, petition.revision, None
    issue.save()
    claims.claim(user, petition)
    audit.record(user, history.OPENED, petition.pk)
    return issue


def _lock(user: User, petition_id: int) -> Petition:
    user.require(Role.PROSECUTOR)
    return Petition.objects.decidable_by(user).filter(state=State.HISTORY, redacted=False).lock(petition_id)

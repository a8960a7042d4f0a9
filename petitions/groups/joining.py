"""A prosecutor joins reports of one fact and decides them at once. This is the only writer of memberships.

Each member gets an ordinary decision of its own, and so keeps its secrecy, alerts, answer and undo. The audit
trail records who joined what. A petition's history does not, or a clerk could learn that a secret report exists.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction
from django.db.models import Count
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.groups import candidates
from petitions.groups.candidates import DECIDED
from petitions.groups.models import Group, Joining, Membership
from petitions.lib import locks
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import Area, Office, Role, Unit, User
from petitions.records.closing import ClosingReason
from petitions.records.models import Outcome, Petition, State
from petitions.records.states import TO_REVIEW
from petitions.review import claims, decisions, labelling
from petitions.review.labelling import Choice
from petitions.review.models import Decision
from petitions.routing import forwarding
from petitions.routing.models import Forwarding

JOINED = audit.action("group.joined", _("Joined it to reports of the same fact"))
LEFT = audit.action("group.left", _("Took it out of its group"))


@transaction.atomic
def join(
    user: User,
    petition_id: int,
    revision: int,
    ticked: Mapping[int, int],
    choice: Choice | None = None,
    *,
    suggestion_id: int | None = None,
    note: str = "",
    unit: Unit | None = None,
) -> Joining:
    """Join the open petition and the `ticked` ones, given as ids with the revisions that were on the screen.

    All that still wait get one decision and one destination. If some were decided before, the first of those
    gives the destination and, for want of a `choice`, the decision. `unit` is a destination chosen by hand for a
    petition that awaits one, with the `note` as its reason.
    """
    user.require(Role.PROSECUTOR)
    locked = _lock([petition_id, *ticked])
    if petition_id in locked and (done := _repeated(user, locked[petition_id], revision, choice, note)):
        return done
    petition = _open(user, petition_id, revision)
    offered = candidates.offerable_to(user).filter(pk__in=ticked).exclude(pk=petition_id)
    others = [locked[pk] for pk in offered.order_by("pk").values_list("pk", flat=True)]
    current = [each for each in others if each.revision == ticked[each.pk]]
    earlier = [each for each in (petition, *current) if each.state in DECIDED]
    moved = (each for each in others if each.state in DECIDED and each not in current)
    if any(
        _decision_of(each).revision < ticked[each.pk] for each in moved
    ):  # so its destination was on the screen
        raise Conflict(gettext("A report that you ticked has just been received or moved. Check the list again."))

    first = min(earlier, key=precedence, default=None)
    if petition.state == State.WAITING:
        choice = choice or _choice_of(first)
        destination = _unit_of(first) if first and first.area_id and choice.area else None
        _require_open_to(destination, petition)
        decisions.decide(
            user, petition_id, revision, choice, suggestion_id=suggestion_id, note=note, unit=destination
        )
    elif petition.state == State.CONFIRMING:
        choice = _choice_of(petition)
        _confirm(user, petition, unit, note, _unit_of(first) if first and first.area_id else None)
    else:
        choice = _choice_of(first)
    was_waiting = petition.state in TO_REVIEW
    petition.refresh_from_db()
    if petition.state == State.CONFIRMING:
        raise Refusal(
            gettext("No rule leads to another unit. Decide this petition alone, and then tick the others.")
        )

    destination = None if choice.outcome else _unit_of(petition if was_waiting or not first else first)
    followers = [
        each for each in current if each.state not in DECIDED and _follow(user, each, choice, destination)
    ]
    members = {petition.pk, *(each.pk for each in (*earlier, *followers))}
    if len(members) < 2:
        raise Conflict(gettext("The reports that you ticked have just changed. Check the list again."))
    decided = [petition, *followers] if was_waiting else followers
    joining = Joining(user=user, petition=petition, revision=revision)
    joining.left_out = len(ticked.keys() - members)
    joining.decisions = [[each.pk, _decision_of(each).pk] for each in decided]
    with _telling_the_feed(locked):
        _merge(joining, members)
    return joining


@transaction.atomic
def undo(user: User, petition_id: int, joining_id: int) -> tuple[Petition, int]:
    """Take back all of one's own act. Return the petition, and how many members it was too late to recall."""
    user.require(Role.PROSECUTOR)
    own = Joining.objects.filter(pk=joining_id, petition=petition_id, user=user)
    if (joining := own.first()) is None:
        raise Http404
    decided = dict(joining.decisions)
    locked = _lock([petition_id, *decided, *dict(joining.earlier_groups)])
    if own.filter(undone=False).update(undone=True):
        if petition_id in decided:
            decisions.undo(user, petition_id, decided.pop(petition_id))
        too_late = {
            pk for pk in decided.keys() & locked.keys() if not _undo_decision(user, locked[pk], decided[pk])
        }
        # With a member still decided, those decided before it stay with it.
        leaving = {petition_id, *decided} - too_late if too_late else None
        with _telling_the_feed(locked):
            _restore(user, joining, leaving)
    else:
        too_late = set()
    return Petition.objects.decidable_by(user).lock(petition_id), len(too_late)


@transaction.atomic
def leave(user: User, petition_id: int) -> None:
    """Its decision and destination stay as they are. Leaving twice does no harm."""
    user.require(Role.PROSECUTOR)
    locked = _lock([petition_id])
    petition = Petition.objects.decidable_by(user).lock(petition_id)
    if membership := Membership.objects.filter(petition=petition).first():
        with _telling_the_feed(locked):
            membership.delete()
            _dissolve_if_alone([membership.group_id])
        audit.record(user, LEFT, petition.pk)


def precedence(petition: Petition) -> tuple[bool, datetime]:
    """The lowest has the fact: the first to be given an area or, failing that, the first to be closed."""
    return not petition.area_id, petition.validated_at or petition.created


def _lock(ids: Collection[int]) -> dict[int, Petition]:
    """These, and the other members of their groups. Acts on groups take turns, so that those stay the same."""
    locks.share_configuration()
    list(Office.objects.select_for_update().values_list("pk"))
    members = Membership.objects.filter(group__members__in=ids).values_list("pk", flat=True).distinct()
    return Petition.objects.lock_each({*ids, *members})


@contextmanager
def _telling_the_feed(ids: Collection[int]) -> Iterator[None]:
    """Mark as updated those whose group changes. Not one that only gains or loses secret company."""

    def groups() -> set[tuple[int, int]]:
        rows = Membership.objects.filter(pk__in=list(ids)).values_list("pk", "group", "petition__secret")
        public = Counter(group for _pk, group, is_secret in rows if not is_secret)
        return {(pk, group) for pk, group, is_secret in rows if is_secret or public[group] > 1}

    before = groups()
    yield
    Petition.objects.filter(pk__in=[pk for pk, _group in before ^ groups()]).update(updated=timezone.now())


def _repeated(user: User, petition: Petition, revision: int, choice: Choice | None, note: str) -> Joining | None:
    """The stored act of which this request is a retry."""
    if petition.revision == revision or (
        choice and not labelling.repeated_decision(user, petition, revision, choice, note)
    ):
        return None
    return Joining.objects.filter(user=user, petition=petition, revision=revision, undone=False).last()


def _open(user: User, petition_id: int, revision: int) -> Petition:
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if petition.revision != revision:
        raise decisions.conflict_over(petition)
    petition = Petition.objects.decidable_by(user).lock(petition_id)
    if not candidates.may_be_grouped(user, petition) or petition.state not in (*TO_REVIEW, *DECIDED):
        raise Refusal(gettext("This petition cannot be joined to others now."))
    claims.require_free(user, petition)
    return petition


def _decision_of(petition: Petition) -> Decision:
    decision = labelling.current_decision(petition)
    assert decision is not None
    return decision


def _choice_of(petition: Petition | None) -> Choice:
    """With no petition it refuses, as any empty choice does."""
    if petition is None:
        return Choice()
    if petition.area_id:
        return Choice(Area.objects.successors().get(petition.area_id, petition.area))
    reason = _decision_of(petition).reason
    return Choice(outcome=Outcome(petition.outcome), reason=ClosingReason(reason) if reason else None)


def _unit_of(petition: Petition) -> Unit:
    return petition.destination or petition.unit


def _require_open_to(unit: Unit | None, petition: Petition) -> None:
    if unit is None or unit.pk == petition.unit_id:
        return
    if not unit.active:
        raise Refusal(gettext("This unit is no longer in use."))
    if (
        petition.returns
        and petition.forwardings.filter(destination=unit, status=Forwarding.Status.RETURNED).exists()
    ):
        message = gettext("%(unit)s has returned %(protocol)s, so it does not go back there with the others.")
        raise Refusal(message % {"unit": unit, "protocol": petition})


def _confirm(user: User, petition: Petition, by_hand: Unit | None, reason: str, followed: Unit | None) -> None:
    if by_hand:
        decisions.forward_by_hand(user, petition.pk, by_hand, reason)
    elif followed:
        _require_open_to(followed, petition)
        forwarding.send(user, petition, followed)
    else:
        decisions.confirm_destination(user, petition.pk)


def _follow(user: User, petition: Petition, choice: Choice, unit: Unit | None) -> bool:
    """False if it cannot go along, which must not cost the prosecutor all the other ticks.

    One that awaits only its destination stays: it has a decision of its own, which an undo here must not revoke.
    """
    if not Petition.objects.decidable_by(user).filter(pk=petition.pk, state=State.WAITING).exists():
        return False
    try:
        _require_open_to(unit, petition)
        decisions.decide(user, petition.pk, petition.revision, choice, unit=unit)
    except Refusal:
        return False
    return True


def _merge(joining: Joining, ids: set[int]) -> None:
    """Put these petitions in one group, with every member of any group that they were in. It saves the joining."""
    groups = sorted(set(Membership.objects.filter(pk__in=ids).values_list("group", flat=True)))
    joining.group_id = groups[0] if groups else Group.objects.create().pk
    grouped = dict(Membership.objects.filter(group__in=groups).values_list("pk", "group"))
    moved = {pk: grouped.get(pk) for pk in sorted({*ids, *grouped}) if grouped.get(pk) != joining.group_id}
    joining.earlier_groups = list(moved.items())
    joining.save()
    Membership.objects.filter(group__in=groups[1:]).update(group=joining.group_id)
    Membership.objects.bulk_create(
        Membership(petition_id=pk, group_id=joining.group_id, joining=joining) for pk in ids - grouped.keys()
    )
    audit.record_each(joining.user, JOINED, moved)


def _undo_decision(user: User, petition: Petition, decision_id: int) -> bool:
    """Whether that decision no longer stands."""
    if Decision.objects.filter(pk=decision_id, undo__isnull=False).exists():
        return True
    try:
        with transaction.atomic():
            decisions.undo(user, petition.pk, decision_id)
    except Refusal, Http404:
        return False
    return True


def _restore(user: User, joining: Joining, only: set[int] | None) -> None:
    """Members go back to their earlier group, or to none, unless they have left or moved since."""
    members = Membership.objects.filter(group=joining.group_id)
    present = set(members.values_list("pk", flat=True))
    earlier = {pk: group for pk, group in joining.earlier_groups if pk in present and (only is None or pk in only)}
    for group in set(earlier.values()):
        theirs = members.filter(pk__in=[pk for pk in earlier if earlier[pk] == group])
        if group:
            theirs.update(group=group)
        else:
            theirs.delete()
    audit.record_each(user, LEFT, earlier)
    _dissolve_if_alone([joining.group_id, *filter(None, earlier.values())])


def _dissolve_if_alone(groups: Sequence[int]) -> None:
    alone = Group.objects.filter(pk__in=groups).annotate(size=Count("members")).filter(size=1)
    Membership.objects.filter(group__in=list(alone.values_list("pk", flat=True))).delete()

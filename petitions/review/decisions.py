"""A prosecutor decides, and the same act forwards. Undo takes both back."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.lib import locks
from petitions.lib.compiled import compiled
from petitions.lib.dates import format_datetime
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import Role, Unit, User
from petitions.records import exclusions, history, states
from petitions.records.models import Petition, Source, State, scope
from petitions.review import claims, labelling, proposals
from petitions.review.labelling import Choice
from petitions.review.models import Decision
from petitions.routing import forwarding
from petitions.routing.rules import Route
from petitions.screening import alerts
from petitions.suggestions import scoring
from petitions.suggestions.models import Suggestion


@transaction.atomic
def decide(
    user: User,
    petition_id: int,
    revision: int,
    choice: Choice,
    *,
    suggestion_id: int | None = None,
    note: str = "",
    unit: Unit | None = None,
) -> Decision:
    """`revision` and `suggestion_id` are those that were on the screen. A retry returns the first decision.

    A `unit` overrules the rules, as it already has the same fact.
    """
    user.require(Role.PROSECUTOR)
    locks.share_configuration()
    own = next(iter(_lock_decidable(petition_id, user.pk, user.unit_ids, timezone.now())), None)
    own = own or Petition.objects.decidable_by(user).lock_if_any(petition_id)
    petition = own or Petition.objects.known_to(user).lock(petition_id)
    stale = petition.revision != revision
    if stale and (first := labelling.repeated_decision(user, petition, revision, choice, note)):
        return first
    if own is None:
        _refuse_outsider(user, petition, stale=stale)
    if stale or petition.state != State.WAITING:
        raise conflict_over(petition)
    claims.require_free(user, petition)

    blind = petition.is_blind_for(user)
    shown = None if blind else next(iter(_suggestion(petition.pk, suggestion_id or 0)), None)
    source = Source.BLIND if blind else Source.SEEN
    decision = labelling.record(user, petition, choice, source, shown=shown, note=note, validates=True)
    alerts.close_alert(petition)
    if choice.outcome:
        states.move(petition, State.CLOSED)
        return decision
    if unit:
        _require_decider(petition, unit)
        forwarding.send(user, petition, unit)
        return decision
    route = forwarding.route_of(petition)
    # A blind reviewer has not seen the destination yet, and a return can leave the rules with none.
    if route and (route.dead_end or (blind and route.unit.pk != petition.unit_id)):
        states.move(petition, State.CONFIRMING)
        claims.claim(user, petition)
    else:
        forwarding.follow(user, petition, route)
    return decision


@compiled
def _lock_decidable(petition_id: int, user_id: int, unit_ids: list[int], now: datetime) -> QuerySet[Petition]:
    """The quick way, which is not for a part: its original must be locked first."""
    own = Petition.objects.filter(scope.decidable(user_id, unit_ids, now), part_of=None)
    return own.select_for_update(of=["self"]).filter(pk=petition_id)


@compiled
def _suggestion(petition_id: int, suggestion_id: int) -> QuerySet[Suggestion]:
    return Suggestion.objects.filter(petition=petition_id, pk=suggestion_id).only("petition")


@transaction.atomic
def confirm_destination(user: User, petition_id: int, decision_id: int | None = None) -> Petition:
    """Accept the destination that the rules give. `decision_id` is the decision that was on the screen."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.decidable_by(user).lock(petition_id)
    decision = labelling.current_decision(petition)
    if not decision or decision_id not in (None, decision.pk) or petition.state in (State.WAITING, State.CLOSED):
        raise conflict_over(petition)
    if petition.state == State.CONFIRMING:
        forwarding.follow(user, petition, forwarding.route_of(petition) or Route(petition.unit))
    else:
        history.require_repeat(user, petition, labelling.DECIDED, forwarding.FORWARDED, forwarding.KEPT)
    return petition


@transaction.atomic
def forward_by_hand(user: User, petition_id: int, unit: Unit, reason: str) -> Petition:
    """Overrule the rules, say because a unit already has a case on the same facts."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.decidable_by(user).lock(petition_id)
    if not reason.strip():
        raise Refusal(_("Give a reason."))
    if petition.state not in states.FORWARDABLE:
        raise Refusal(_("Only a petition with a validated area can be forwarded."))
    if unit.pk == forwarding.current_destination(petition):
        if history.is_repeat(user, petition, forwarding.FORWARDED, forwarding.KEPT, note=reason):
            return petition
        raise Conflict(_("Nothing was saved: %(unit)s is already this petition's destination.") % {"unit": unit})
    if not Unit.objects.filter(pk=unit.pk, active=True).exists():
        raise Refusal(_("This unit is no longer in use."))
    _require_decider(petition, unit)
    forwarding.recall(petition)
    forwarding.send(user, petition, unit, note=reason)
    return petition


def undoable(petition: Petition) -> Decision | None:
    """The decision that an undo would take back. There is none once a destination has received the petition."""
    in_time = petition.state in states.UNDOABLE and not _is_received(petition)
    return labelling.current_decision(petition) if in_time else None


@transaction.atomic
def undo(user: User, petition_id: int, decision_id: int) -> Petition:
    """Take a decision back, recalling the petition if it is on its way."""
    user.require(Role.PROSECUTOR)
    answerable = Petition.objects.decidable_by(user)
    known = Petition.objects.known_to(user)
    named = Decision.objects.filter(petition__in=Petition.objects.filter(pk=petition_id), pk=decision_id)
    petition = (known if named.filter(user=user).exists() else answerable).lock(petition_id)
    decision = undoable(petition)
    if decision and decision.pk == decision_id:
        forwarding.recall(petition)
        labelling.revoke(user, petition, decision)
        states.move(petition, State.WAITING)
        scoring.rescore(petition)
        proposals.carry_over(petition, decision.revision)
        claims.claim(user, petition)
    elif _is_received(petition) and petition.state != State.WAITING:
        raise Conflict(_("The petition has already been received, so the decision can no longer be undone."))
    elif petition.state == State.WAITING and named.exclude(undo=None).exists():
        history.require_repeat(user, petition, labelling.UNDONE)
    else:
        raise conflict_over(answerable.lock(petition_id))
    # Access is checked last: the undo gives it back to someone on duty, but not to someone who left the unit.
    return answerable.lock(petition_id)


def conflict_over(petition: Petition) -> Conflict:
    """The error for a stale page, which says what has changed."""
    decision = None if petition.state == State.WAITING else labelling.current_decision(petition)
    if decision is None:
        return Conflict(_("%(protocol)s changed after you opened it. Read it again.") % {"protocol": petition})
    who, when = decision.user or _("Automatic forwarding"), format_datetime(decision.created)
    message = _("%(who)s already decided %(protocol)s on %(when)s: %(choice)s.")
    return Conflict(message % {"who": who, "protocol": petition, "when": when, "choice": decision.choice})


def _is_received(petition: Petition) -> bool:
    """Under its present decision: one that was called back after a receipt is decided again."""
    received, decided = petition.acknowledged_at, petition.validated_at
    return received is not None and not (decided and decided > received)


def _require_decider(petition: Petition, unit: Unit) -> None:
    if not exclusions.may_go_to(petition, unit):
        raise Refusal(_("No prosecutor of %(unit)s may act on this petition.") % {"unit": unit})


def _refuse_outsider(user: User, petition: Petition, *, stale: bool) -> None:
    """A petition may leave the unit while a page is open on it. Only then may its reader learn what happened."""
    if stale and not petition.secret and audit.entries_by(user, [petition.pk], history.OPENED).exists():
        raise conflict_over(petition)
    Petition.objects.visible_to(user).lock(petition.pk)
    raise Refusal(_("Only the prosecutors of %(unit)s can decide this petition.") % {"unit": petition.unit})

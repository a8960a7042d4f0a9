"""A prosecutor decides, and the same act forwards. Undo takes both back."""

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import Role, Unit, User
from petitions.records import history, states
from petitions.records.models import Petition, Source, State
from petitions.review import claims, labelling
from petitions.review.labelling import Choice
from petitions.review.models import Decision
from petitions.routing import forwarding
from petitions.routing.models import Forwarding
from petitions.screening import alerts

FORWARDABLE = (State.CONFIRMING, State.FORWARDED, State.VALIDATED, State.RECEIVED)
UNDOABLE = (State.CONFIRMING, State.FORWARDED, State.VALIDATED, State.CLOSED)


@transaction.atomic
def decide(
    user: User,
    petition_id: int,
    revision: int,
    choice: Choice,
    *,
    suggestion_id: int | None = None,
    note: str = "",
) -> Decision:
    """`revision` and `suggestion_id` are those that were on the screen. A repeat returns the first decision."""
    user.require(Role.PROSECUTOR)
    own = Petition.objects.answered_for_by(user).lock_if_any(petition_id)
    petition = own or Petition.objects.lock(petition_id)
    if petition.revision != revision and (repeat := _own_decision(user, petition, revision, choice)):
        return repeat
    if own is None:
        _refuse_outsider(user, petition, revision)
    if petition.state != State.WAITING or petition.revision != revision:
        raise Conflict(what_happened(petition))
    _require_unclaimed(user, petition)

    blind = petition.is_blind_for(user)
    shown = None if blind else petition.suggestions.filter(pk=suggestion_id or 0).only("petition").first()
    source = Source.BLIND if blind else Source.SEEN
    decision = labelling.record(user, petition, choice, source, shown=shown, note=note, validates=True)
    alerts.silence(petition)
    if choice.outcome:
        states.move(petition, State.CLOSED)
    elif blind and (route := forwarding.route_of(petition)) and route.unit.pk != petition.unit_id:
        states.move(petition, State.CONFIRMING)
        claims.claim(user, petition)
    else:
        forwarding.dispatch(user, petition)
    return decision


@transaction.atomic
def confirm_destination(user: User, petition_id: int) -> Petition:
    """Forward a petition that was decided blind, now that its destination has been shown."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.answered_for_by(user).lock(petition_id)
    if petition.state == State.WAITING:
        raise Conflict(what_happened(petition))
    if petition.state == State.CONFIRMING:
        forwarding.dispatch(user, petition)
    return petition


@transaction.atomic
def forward_by_hand(user: User, petition_id: int, unit: Unit, reason: str) -> Petition:
    """Overrule the rules, say because a unit already has a case on the same facts."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.answered_for_by(user).lock(petition_id)
    if petition.destination_id == unit.pk:
        return petition
    if petition.state not in FORWARDABLE:
        raise Refusal(_("Only a petition with a validated area can be forwarded."))
    if not unit.active:
        raise Refusal(_("This unit is no longer in use."))
    if not reason.strip():
        raise Refusal(_("Give a reason."))
    _require_unredacted(petition)
    forwarding.end_trip(petition, Forwarding.Status.RECALLED)
    forwarding.send(user, petition, unit, note=reason)
    return petition


@transaction.atomic
def undo(user: User, petition_id: int, decision_id: int) -> Petition:
    """Take a decision back, recalling the petition if it has not been received."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.lock(petition_id)
    own = Decision.objects.filter(petition=petition, pk=decision_id, user=user)
    if not own.exists():
        Petition.objects.answered_for_by(user).lock(petition_id)
    decision = labelling.standing(petition)
    if petition.state == State.WAITING and (decision is None or decision.pk != decision_id):
        return Petition.objects.answered_for_by(user).lock(petition_id)
    if decision is None or decision.pk != decision_id or petition.state == State.WAITING:
        raise Conflict(what_happened(petition))
    if petition.state not in UNDOABLE or petition.acknowledged_at:
        raise Conflict(_("The petition has already been received, so the decision can no longer be undone."))
    _require_unredacted(petition)
    forwarding.end_trip(petition, Forwarding.Status.RECALLED)
    labelling.revoke(user, petition, decision)
    # After a return, the decision that first sent the petition still stands.
    earlier = Decision.objects.filter(petition=petition, undo=None).exclude(source=Source.RECEIVER)
    states.move(petition, State.WAITING, validated_at=earlier.aggregate(last=Max("created"))["last"], scored=False)
    claims.claim(user, petition)
    # Only now: someone on duty regains the petition by the undo itself, and someone who left the unit does not.
    return Petition.objects.answered_for_by(user).lock(petition_id)


def what_happened(petition: Petition) -> str:
    """Why a page that was opened earlier no longer holds."""
    decision = labelling.standing(petition)
    if petition.state == State.WAITING or decision is None:
        return _("This petition changed after you opened it. Read it again before you decide.")
    return _("%(who)s already decided this petition on %(when)s: %(choice)s.") % {
        "who": decision.user or _("Automatic forwarding"),
        "when": date_format(timezone.localtime(decision.created), "SHORT_DATETIME_FORMAT"),
        "choice": decision.choice,
    }


def _own_decision(user: User, petition: Petition, revision: int, choice: Choice) -> Decision | None:
    same = Decision.objects.filter(petition=petition, revision=revision, user=user, undo=None)
    return same.filter(area=choice.area, outcome=choice.outcome or "").first()


def _refuse_outsider(user: User, petition: Petition, revision: int) -> None:
    """A petition may leave the unit while a page is open on it. Only then may its reader learn what happened."""
    opened = audit.entries_by(user, [petition.pk], history.OPENED)
    if petition.revision != revision and not petition.secret and opened.exists():
        raise Conflict(what_happened(petition))
    Petition.objects.visible_to(user).lock(petition.pk)
    raise Refusal(_("Only the prosecutors of %(unit)s can decide this petition.") % {"unit": petition.unit})


def _require_unclaimed(user: User, petition: Petition) -> None:
    if petition.claimed_by_id != user.pk and (rival := claims.holder(petition)):
        raise Conflict(_("%(who)s is reviewing this petition now.") % {"who": rival})


def _require_unredacted(petition: Petition) -> None:
    if petition.redacted:
        raise Refusal(_("This record was redacted, so it cannot go back into triage."))

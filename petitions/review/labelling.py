"""Giving a petition its area. Callers hold the petition's lock, and move it to its next state.

This is the only writer of `area`, `source`, `secondary_areas`, `outcome`, `blind` and `validated_at`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import Actor, account_of
from petitions.office.models import Area, User
from petitions.records import history, secrecy, states
from petitions.records.closing import FURTHER_REASONS, ClosingReason, outcome_of
from petitions.records.models import Outcome, Petition, Source
from petitions.review.models import Decision, Undo
from petitions.suggestions import scoring
from petitions.suggestions.models import Suggestion

DECIDED = audit.action("petition.decided", _("Decided"))
UNDONE = audit.action("petition.undone", _("Undid the decision"))


@dataclass(frozen=True)
class Choice:
    """A main area with any secondary ones, or else an outcome. A closing `reason` implies its outcome."""

    area: Area | None = None
    secondary: Sequence[Area] | None = None  # None keeps the petition's
    outcome: Outcome | None = None
    reason: ClosingReason | None = None

    def __post_init__(self) -> None:
        if self.reason:
            if self.outcome not in (None, outcome_of(self.reason)):
                raise Refusal(gettext("This reason for closing does not go with that outcome."))
            object.__setattr__(self, "outcome", outcome_of(self.reason))
        if (self.area is None) == (self.outcome is None):
            raise Refusal(gettext("Choose one area, or one way out."))

    @property
    def further_reason(self) -> str:
        return self.reason if self.reason and self.reason in FURTHER_REASONS else ""

    def secondary_codes(self, petition: Petition) -> list[str]:
        codes = petition.secondary_areas if self.secondary is None else [area.code for area in self.secondary]
        return [code for code in dict.fromkeys(codes) if self.area and code != self.area.code]


def current_decision(petition: Petition) -> Decision | None:
    return _not_undone(petition).last()


def secondary_to_offer(petition: Petition) -> list[str]:
    """The codes that the queue ticks: after an undo those just chosen, and otherwise the petition's."""
    latest = petition.decisions.select_related("undo").order_by("pk").last() if petition.revision else None
    return latest.secondary_areas if latest and hasattr(latest, "undo") else petition.secondary_areas


def repeated_decision(
    user: User, petition: Petition, revision: int, choice: Choice, note: str = ""
) -> Decision | None:
    """The stored decision of which this request is an exact retry."""
    own = _not_undone(petition).filter(revision=revision, user=user)
    decision = own.filter(area=choice.area, outcome=choice.outcome or "", reason=choice.further_reason).first()
    same = decision and set(decision.secondary_areas) == set(choice.secondary_codes(petition))
    return decision if same and history.has_note(user, petition, note) else None


def record(
    actor: Actor,
    petition: Petition,
    choice: Choice,
    source: Source,
    *,
    shown: Suggestion | None = None,
    note: str = "",
    validates: bool = False,
) -> Decision:
    """`validates` marks the decision that ends the petition's wait in the queue."""
    decision = Decision(
        petition=petition,
        revision=petition.revision,
        user=account_of(actor),
        source=source,
        area=choice.area,
        secondary_areas=choice.secondary_codes(petition),
        earlier_secondary_areas=petition.secondary_areas,
        outcome=choice.outcome or "",
        reason=choice.further_reason,
        shown_suggestion=shown,
        shown_clerk_area_id=petition.clerk_area_id if source == Source.SEEN else None,
    )
    added = set(decision.secondary_areas) - set(petition.secondary_areas)
    Area.objects.require_active([decision.area_id, *added])
    decision.save()
    end_blind_review(petition)
    _relabel(petition, decision, decision.created if validates else petition.validated_at)
    details = {"area": decision.area_id, "outcome": decision.outcome, "source": str(source)}
    if decision.reason:
        details["closing_reason"] = decision.reason
    history.log(actor, DECIDED, petition, note, **details)
    secrecy.flag_if_in_secret_area(petition)
    return decision


def end_blind_review(petition: Petition) -> None:
    if petition.blind:
        petition.change(blind=False)
        scoring.reveal(petition)


def revoke(user: User, petition: Petition, decision: Decision) -> None:
    set_aside(petition, decision, user)
    history.log(user, UNDONE, petition)
    secrecy.lift_after_undo(user, petition, since=decision.created)


def set_aside(petition: Petition, decision: Decision, user: User | None = None) -> None:
    """Go back to the decision before this one, or else to the label that the petition was imported with."""
    Undo.objects.create(decision=decision, user=user)
    remaining = list(_not_undone(petition))
    imported = Decision(area_id=petition.imported_area_id, source=petition.imported_source)
    imported.secondary_areas = decision.earlier_secondary_areas
    # After a return, the decision that first sent the petition still counts as its validation.
    validations = [earlier.created for earlier in remaining if earlier.source != Source.RECEIVER]
    _relabel(petition, [imported, *remaining][-1], petition.validated_at and max(validations, default=None))


def _not_undone(petition: Petition) -> QuerySet[Decision]:
    return Decision.objects.filter(petition=petition, undo=None).order_by("pk")


def _relabel(petition: Petition, decision: Decision, validated_at: datetime | None) -> None:
    states.revise(
        petition,
        area=decision.area,
        source=decision.source,
        secondary_areas=decision.secondary_areas,
        outcome=decision.outcome,
        validated_at=validated_at,
    )

"""Giving a petition its area. Callers hold the petition's lock, and move it to its next state."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import SYSTEM, Actor, account_of
from petitions.office.models import Area, User
from petitions.privacy import secrecy
from petitions.records import history
from petitions.records.models import Outcome, Petition, Reason, Source
from petitions.review.models import Decision, Undo
from petitions.suggestions import scoring
from petitions.suggestions.models import Suggestion

DECIDED = audit.action("petition.decided", _("Decided"))
UNDONE = audit.action("petition.undone", _("Undid the decision"))


@dataclass(frozen=True)
class Choice:
    """A main area with any secondary ones, or else a way out."""

    area: Area | None = None
    secondary: Sequence[Area] = ()
    outcome: Outcome | None = None

    def __post_init__(self) -> None:
        if (self.area is None) == (self.outcome is None):
            raise Refusal(gettext("Choose one area, or one way out."))
        for area in filter(None, [self.area, *self.secondary]):
            if area.retired:
                raise Refusal(gettext("The area %(area)s is no longer in use.") % {"area": area})


def standing(petition: Petition) -> Decision | None:
    return Decision.objects.filter(petition=petition, undo=None).order_by("-pk").first()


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
    decision = Decision.objects.create(
        petition=petition,
        revision=petition.revision,
        user=account_of(actor),
        source=source,
        area=choice.area,
        secondary_areas=[area.code for area in choice.secondary if choice.area not in (None, area)],
        outcome=choice.outcome or "",
        shown_suggestion=shown,
        shown_clerk_area_id=petition.clerk_area_id if source == Source.SEEN else None,
    )
    if petition.blind:
        best = (suggestion := scoring.latest(petition)) and suggestion.best
        petition.change(blind=False, suggested_area_id=best["label"] if best else None)
    _relabel(petition, decision, validated_at=decision.created if validates else petition.validated_at)
    history.log(
        actor, DECIDED, petition, note, area=decision.area_id, outcome=decision.outcome, source=str(source)
    )
    lifted = petition.secret_reason == Reason.PERSON  # a prosecutor's lifting stands
    if not lifted and any(area and area.secret for area in [choice.area, *choice.secondary]):
        secrecy.flag(SYSTEM, petition, Reason.AREA)
    return decision


def revoke(user: User, petition: Petition, decision: Decision) -> None:
    Undo.objects.create(decision=decision, user=user)
    _relabel(petition, standing(petition))
    history.log(user, UNDONE, petition)


def _relabel(petition: Petition, decision: Decision | None, **fields: Any) -> None:
    """The petition's row shows its newest standing decision, or else the label it was imported with."""
    if decision is None:
        imported = Source.IMPORTED_REVIEWED if petition.imported_reviewed else Source.IMPORTED
        source = imported if petition.imported_area_id else ""
        decision = Decision(area_id=petition.imported_area_id, source=source)
    petition.change(
        area=decision.area,
        source=decision.source,
        secondary_areas=decision.secondary_areas,
        outcome=decision.outcome,
        revision=petition.revision + 1,
        **fields,
    )

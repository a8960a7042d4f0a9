"""The legal moves between states, and the only writer of `Petition.state` and `Petition.revision`."""

from typing import Any

from django.utils.translation import gettext as _

from petitions.lib.errors import Refusal
from petitions.records.models import Petition, State
from petitions.records.models.choices import OPEN

# A move back to WAITING is an undo or, from FORWARDED, a return. One from REFERRED undoes the hand-off.
MOVES = {
    State.WAITING: {State.VALIDATED, State.FORWARDED, State.CONFIRMING, State.CLOSED},
    State.CONFIRMING: {State.VALIDATED, State.FORWARDED, State.WAITING},
    State.FORWARDED: {State.RECEIVED, State.REFERRED, State.FORWARDED, State.VALIDATED, State.WAITING},
    State.VALIDATED: {State.FORWARDED, State.WAITING},
    State.RECEIVED: {State.FORWARDED},
    State.CLOSED: {State.WAITING},
    State.REFERRED: {State.FORWARDED},
    State.HISTORY: set(),
}

TO_REVIEW = (State.WAITING, State.CONFIRMING)  # those that the queue holds
UNDOABLE = {state for state, moves in MOVES.items() if State.WAITING in moves}
FORWARDABLE = (State.CONFIRMING, State.FORWARDED, State.VALIDATED, State.RECEIVED)  # by hand


def move(petition: Petition, state: State, **fields: Any) -> None:
    """Change state, which also frees any claim."""
    if state not in MOVES[State(petition.state)]:
        raise ValueError(f"A petition cannot go from {petition.state} to {state}.")
    if petition.redacted and state in OPEN:
        raise Refusal(_("This record was redacted, so it cannot go back into triage."))
    revise(petition, state=state, claimed_by=None, claimed_until=None, **fields)


def revise(petition: Petition, **fields: Any) -> None:
    """Change fields in a way that makes the pages that are open on the petition stale."""
    petition.change(revision=petition.revision + 1, **fields)

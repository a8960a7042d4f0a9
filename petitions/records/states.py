"""The one place where a petition changes state."""

from typing import Any

from petitions.records.models import Petition, State

# Every state that leads to WAITING does so by an undo, and FORWARDED also by a return.
MOVES = {
    State.WAITING: {State.VALIDATED, State.FORWARDED, State.CONFIRMING, State.CLOSED},
    State.CONFIRMING: {State.VALIDATED, State.FORWARDED, State.WAITING},
    State.FORWARDED: {State.RECEIVED, State.REFERRED, State.FORWARDED, State.VALIDATED, State.WAITING},
    State.VALIDATED: {State.FORWARDED, State.VALIDATED, State.WAITING},
    State.RECEIVED: {State.FORWARDED, State.VALIDATED},
    State.CLOSED: {State.WAITING},
    State.REFERRED: set(),
    State.HISTORY: set(),
}


def can_move(petition: Petition, state: State) -> bool:
    return state in MOVES[State(petition.state)]


def move(petition: Petition, state: State, **fields: Any) -> None:
    """Change state, which frees any claim and makes pages that are open on the petition stale."""
    if not can_move(petition, state):
        raise ValueError(f"A petition cannot go from {petition.state} to {state}.")
    petition.change(state=state, revision=petition.revision + 1, claimed_by=None, claimed_until=None, **fields)


def revise(petition: Petition, **fields: Any) -> None:
    """Change fields within a state, in a way that makes pages that are open on the petition stale."""
    petition.change(revision=petition.revision + 1, **fields)

"""The legal moves between states, and the only writer of `Petition.state` and `Petition.revision`."""

from typing import Any

from petitions.records.models import Petition, State

# A move back to WAITING is an undo or, from FORWARDED, a return.
MOVES = {
    State.WAITING: {State.VALIDATED, State.FORWARDED, State.CONFIRMING, State.CLOSED},
    State.CONFIRMING: {State.VALIDATED, State.FORWARDED, State.WAITING},
    State.FORWARDED: {State.RECEIVED, State.REFERRED, State.FORWARDED, State.VALIDATED, State.WAITING},
    State.VALIDATED: {State.FORWARDED, State.WAITING},
    State.RECEIVED: {State.FORWARDED},
    State.CLOSED: {State.WAITING},
    State.REFERRED: set(),
    State.HISTORY: set(),
}

TO_REVIEW = (State.WAITING, State.CONFIRMING)  # those that the queue holds
UNDOABLE = {state for state, moves in MOVES.items() if State.WAITING in moves}
# By hand, which takes a decided area.
FORWARDABLE = {state for state, moves in MOVES.items() if State.FORWARDED in moves} - {State.WAITING}


def move(petition: Petition, state: State, **fields: Any) -> None:
    """Change state, which also frees any claim."""
    if state not in MOVES[State(petition.state)]:
        raise ValueError(f"A petition cannot go from {petition.state} to {state}.")
    revise(petition, state=state, claimed_by=None, claimed_until=None, **fields)


def revise(petition: Petition, **fields: Any) -> None:
    """Change fields in a way that makes the pages that are open on the petition stale."""
    petition.change(revision=petition.revision + 1, **fields)

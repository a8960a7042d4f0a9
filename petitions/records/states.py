"""The legal moves between states, and the only writer of `Petition.state` and `Petition.revision`."""

from typing import Any

from django.utils.translation import gettext as _

from petitions.lib.errors import Refusal
from petitions.records.models import Petition, State
from petitions.records.models.choices import OPEN

# A move back to WAITING is an undo or, from FORWARDED, a return. One from REFERRED undoes the hand-off.
MOVES = {
    State.WAITING: {
        State.VALIDATED, State.FORWARDED, State.CONFIRMING, State.CLOSED, State.ASKING, State.SPLIT,
        State.WITHDRAWN,
    },
    State.ASKING: {State.WAITING},
    State.CONFIRMING: {State.VALIDATED, State.FORWARDED, State.WAITING, State.SPLIT},
    State.FORWARDED: {State.RECEIVED, State.REFERRED, State.FORWARDED, State.VALIDATED, State.WAITING},
    State.VALIDATED: {State.FORWARDED, State.WAITING, State.SPLIT},
    State.RECEIVED: {State.FORWARDED, State.SPLIT},
    State.CLOSED: {State.WAITING},
    State.REFERRED: {State.FORWARDED},
    State.SPLIT: {State.WAITING, State.CONFIRMING, State.VALIDATED, State.RECEIVED},
    State.WITHDRAWN: set(),
    State.HISTORY: set(),
}  # fmt: skip

TO_REVIEW = (State.WAITING, State.CONFIRMING)  # those that the queue holds
UNDOABLE = (State.CONFIRMING, State.FORWARDED, State.VALIDATED, State.CLOSED)  # by undoing a decision
SPLITTABLE = MOVES[State.SPLIT]
FORWARDABLE = (State.CONFIRMING, State.FORWARDED, State.VALIDATED, State.RECEIVED)  # by hand


def move(petition: Petition, state: State, **fields: Any) -> None:
    """Change state, which also frees any claim."""
    if state not in MOVES[State(petition.state)]:
        raise ValueError(f"A petition cannot go from {petition.state} to {state}.")
    if petition.redacted and state in OPEN:
        raise Refusal(_("This record was redacted, so it cannot go back into triage."))
    unclaim(petition, state=state, **fields)


def unclaim(petition: Petition, **fields: Any) -> None:
    """Take the petition from whoever is reviewing it."""
    revise(petition, claimed_by=None, claimed_until=None, **fields)


def revise(petition: Petition, **fields: Any) -> None:
    """Change fields in a way that makes the pages that are open on the petition stale."""
    petition.change(revision=petition.revision + 1, **fields)

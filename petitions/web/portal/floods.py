"""Slowing a flood of reports without refusing anyone: past a rate, each costs a proof of work or else a wait."""

import hashlib
import math
import time
import uuid
from typing import NamedTuple

from django.core import signing

from petitions.web.portal.rates import Rate, Recent

BASE_BITS = 16  # about 65,000 hashes
BASE_WAIT = 15  # seconds
MAX_STEPS = 3  # each doubles the work, and adds BASE_WAIT
TURN_SECONDS = 3600  # for which a served wait counts

by_client = Rate(10, seconds=600, most=10)
overall = Rate(30, seconds=60)
_spent: Recent[uuid.UUID] = Recent()  # the report that each ticket paid for
_signer = signing.TimestampSigner(salt="public form's turn")


class Cost(NamedTuple):
    bits: int  # with which the SHA-256 of "ticket:proof" must start, all zero
    seconds: int


class Demand(NamedTuple):
    """What a report that was not taken must bring next time: either the proof, or the turn once it has come."""

    ticket: uuid.UUID
    turn: str
    cost: Cost


def cost_for(client: str) -> Cost | None:
    """None unless there is a flood. It rises only for the address that floods."""
    own = by_client.load(client)
    if own <= 1 and overall.load() <= 1:
        return None
    steps = min(int(math.log2(max(own, 1))), MAX_STEPS)
    return Cost(BASE_BITS + steps, BASE_WAIT * (steps + 1))


def count(client: str) -> None:
    by_client.add(client)
    overall.add()


def charge(cost: Cost, key: uuid.UUID, ticket: uuid.UUID, proof: str, turn: str) -> Demand | None:
    """None if the report with this key has paid. A ticket pays for one report, however often that is sent."""
    starts = start_of(turn, ticket.hex)
    with _spent.lock:
        if _spent.values.get(ticket.hex, key) != key:
            ticket, starts = uuid.uuid4(), None
        elif (proof and is_proof(ticket, proof, cost.bits)) or (starts and starts <= time.time()):
            _spent.put(ticket.hex, key)
            return None
    starts = starts or time.time() + cost.seconds
    left = cost._replace(seconds=math.ceil(starts - time.time()))
    return Demand(ticket, turn_for(ticket.hex, starts), left)


def is_proof(ticket: uuid.UUID | str, proof: str, bits: int) -> bool:
    return int.from_bytes(hashlib.sha256(f"{ticket}:{proof}".encode()).digest()) >> (256 - bits) == 0


def turn_for(holder: str, starts: float) -> str:
    return _signer.sign_object([holder, starts])


def start_of(turn: str, holder: str) -> float | None:
    """None if the turn is forged, has expired or is another's."""
    try:
        named, starts = _signer.unsign_object(turn, max_age=TURN_SECONDS)
    except signing.BadSignature:
        return None
    return starts if named == holder else None

"""Anyone tries anything on one petition, in any order. Each act is done whole or refused without a trace."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.http import Http404
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from petitions.inbox import receiving
from petitions.lib.errors import Refusal
from petitions.office.models import Area, AuditEntry, Role, Unit
from petitions.records import deadlines
from petitions.records.models import Outcome, Petition, Source, State
from petitions.review import claims, decisions, labelling
from petitions.review.labelling import Choice
from petitions.routing.models import Forwarding, Rule

UNITS = ("desk", "first", "second")
RULES = [("HEA", "first"), ("HEA", "second"), ("FAM", "first"), ("CRI", "desk"), ("LAB", "outside")]
RUNNING = (State.WAITING, State.CONFIRMING, State.FORWARDED)

# Mostly the unit whose turn it is, so that runs get far.
ACTORS = st.sampled_from([None] * 9 + [*UNITS])
AREAS = st.sampled_from(["HEA", "FAM", "CRI", "LAB", "EDU"])

# Chance alone seldom gets this far, so each run starts with one of these and goes on at random.
SENT = [("decide", None, "HEA"), ("confirm", None)]
RETURNED = [*SENT, ("return_to_sender", None, None)]
OPENINGS = {
    "new": ([], State.WAITING),
    "sent": (SENT, State.FORWARDED),
    "sent outside": ([("decide", None, "LAB"), ("confirm", None)], State.FORWARDED),
    "received": ([*SENT, ("acknowledge", None, None)], State.RECEIVED),
    "sent again after a return": ([*RETURNED, *SENT], State.FORWARDED),
    "undone after a return": ([*RETURNED, *SENT, ("undo",)], State.WAITING),
}


class Triage(RuleBasedStateMachine):
    def __init__(self, units, prosecutors, make_petition, opening):
        super().__init__()
        self.units, self.prosecutors, self.make_petition = units, prosecutors, make_petition
        self.opening = opening
        self.savepoint = transaction.savepoint_create()

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)
        transaction.savepoint_commit(self.savepoint)

    @initialize(blind=st.booleans(), urgent=st.booleans())
    def register(self, blind, urgent):
        self.petition = self.make_petition(lot=1, blind=blind and not urgent, urgent=urgent)
        self.owner, self.due = self.petition.unit_id, self.petition.due
        self.returned_by, self.drawn, self.undoable, self.was_received = set(), {}, None, False
        acts, state = self.opening
        for act, *arguments in acts:
            getattr(self, act)(*arguments)
        assert self.petition.state == state

    def who(self, actor, turn):
        return self.prosecutors.get(self.units[actor].pk if actor else turn) or self.prosecutors[self.owner]

    def stored(self):
        return Petition.objects.filter(pk=self.petition.pk).values().get(), AuditEntry.objects.count()

    def attempt(self, service, user, *args):
        """Return whether anything changed."""
        before = self.stored()
        try:
            service(user, self.petition.pk, *args)
        except Refusal, Http404:
            assert self.stored() == before
        self.petition.refresh_from_db()
        return self.stored() != before

    def summary(self):
        fields = ("state", "area_id", "source", "outcome", "destination_id", "validated_at", "returns")
        return {field: getattr(self.petition, field) for field in fields}

    @rule(actor=ACTORS, code=AREAS | st.just(None))
    def decide(self, actor, code):
        user, before = self.who(actor, self.owner), self.summary()
        choice = Choice(Area.objects.get(pk=code)) if code else Choice(outcome=Outcome.NOT_OURS)
        allowed = self.petition.state == State.WAITING and self.owner in user.unit_ids
        assert self.attempt(decisions.decide, user, self.petition.revision, choice) == allowed
        if allowed:
            self.undoable = (labelling.current_decision(self.petition), before)
            self.check_route()

    @precondition(lambda self: self.petition.state == State.CONFIRMING)
    @rule(actor=ACTORS)
    def confirm(self, actor):
        if self.attempt(decisions.confirm_destination, self.who(actor, self.owner)):
            self.check_route()

    def check_route(self):
        if self.petition.state == State.FORWARDED:
            destination = self.petition.destination_id
            assert destination not in self.returned_by
            assert (
                self.drawn.setdefault((self.petition.area_id, len(self.returned_by)), destination) == destination
            )

    @precondition(lambda self: self.undoable)
    @rule()
    def undo(self):
        decision, before = self.undoable
        allowed = self.petition.state not in (State.WAITING, State.RECEIVED, State.REFERRED)
        allowed = allowed and not self.was_received
        assert self.attempt(decisions.undo, decision.user, decision.pk) == allowed
        if allowed:
            assert self.summary() == before
            claims.release(decision.user)

    @precondition(lambda self: self.petition.state != State.WAITING)
    @rule(actor=ACTORS, code=st.none() | AREAS)
    def acknowledge(self, actor, code):
        destination = self.petition.destination_id
        user = self.who(actor, destination)
        allowed = self.petition.state == State.FORWARDED and destination in user.unit_ids
        assert self.attempt(receiving.acknowledge, user, code and Area.objects.get(pk=code)) == allowed
        if allowed:
            self.owner, self.was_received = destination, True

    @precondition(lambda self: self.petition.state == State.FORWARDED)
    @rule(actor=ACTORS, code=st.none() | AREAS)
    def return_to_sender(self, actor, code):
        destination = self.petition.destination_id
        user = self.who(actor, destination)
        allowed = destination in user.unit_ids
        assert (
            self.attempt(receiving.return_to_sender, user, "Não é nosso.", code and Area.objects.get(pk=code))
            == allowed
        )
        if allowed:
            self.returned_by.add(destination)
            self.was_received = False  # by this decision: the next one can be undone

    @precondition(lambda self: self.petition.state == State.FORWARDED)
    @rule(actor=ACTORS)
    def hand_off(self, actor):
        user = self.who(actor, self.owner)
        allowed = self.petition.destination.outside and self.owner in user.unit_ids
        assert self.attempt(receiving.record_hand_off, user) == allowed

    @precondition(lambda self: self.petition.state != State.WAITING)
    @rule(actor=ACTORS, to=st.sampled_from([*UNITS, "outside"]))
    def forward_by_hand(self, actor, to):
        user = self.who(actor, self.owner)
        if self.attempt(decisions.forward_by_hand, user, self.units[to], "Prevenção."):
            assert self.owner in user.unit_ids

    @precondition(lambda self: self.petition.state != State.WAITING)
    @rule(days=st.sampled_from([1, 90, 91]))
    def extend(self, days):
        allowed = self.petition.state in RUNNING and not self.petition.extended and days <= 90
        assert (
            self.attempt(deadlines.extend, self.prosecutors[self.owner], self.due + timedelta(days), "Laudo.")
            == allowed
        )
        self.due += timedelta(days if allowed else 0)

    @invariant()
    def exactly_one_unit_owns_it(self):
        answering = [pk for pk, user in self.prosecutors.items() if Petition.objects.decidable_by(user).exists()]
        assert answering == [self.owner] == [self.petition.unit_id]

    @invariant()
    def it_is_on_its_way_only_while_forwarded(self):
        petition = self.petition
        forwardings = list(
            petition.forwardings.filter(status=Forwarding.Status.SENT).values_list("origin", "destination")
        )
        assert forwardings == (
            [(self.owner, petition.destination_id)] if petition.state == State.FORWARDED else []
        )
        assert bool(petition.destination_id) == (petition.state in (State.FORWARDED, State.REFERRED))

    @invariant()
    def the_clock_is_never_restarted(self):
        assert self.petition.due == self.due
        assert (self.petition.days_left is not None) == (self.petition.state in RUNNING)

    @invariant()
    def the_row_shows_the_current_decision(self):
        decision = labelling.current_decision(self.petition)
        assert self.petition.area_id == (decision and decision.area_id)
        assert bool(self.petition.validated_at) == bool(decision)
        if decision and decision.source == Source.BLIND:
            assert self.petition.decisions.earliest("pk") == decision

    @invariant()
    def an_urgent_petition_alerts_its_destination_until_it_leaves_triage(self):
        petition = self.petition
        if not petition.is_open:
            assert petition.escalate_at is None
        elif petition.urgent and petition.state == State.FORWARDED and not petition.destination.outside:
            alerted = petition.alerts.filter(pending=True).values_list("user", flat=True)
            assert list(alerted) == [self.prosecutors[petition.destination_id].pk]


@pytest.mark.parametrize("opening", OPENINGS)
def test_any_sequence_of_acts_keeps_one_owner_and_one_clock(opening, unit, make_user, make_petition):
    units = {
        name: Unit.objects.create(name=name, outside=name == "outside") for name in ("first", "second", "outside")
    }
    units["desk"] = unit
    prosecutors = {units[name].pk: make_user(Role.PROSECUTOR, units=[units[name]]) for name in UNITS}
    Rule.objects.bulk_create(Rule(area_id=code, unit=units[name]) for code, name in RULES)
    run_state_machine_as_test(
        lambda: Triage(units, prosecutors, make_petition, OPENINGS[opening]),
        settings=settings(max_examples=7, stateful_step_count=10),
    )

"""Recusals and restrictions of a petition that has been forwarded."""

from django.utils import timezone

from petitions.inbox import receiving
from petitions.office.models import Role
from petitions.records.models import State
from petitions.reports.measures import MEASURES
from petitions.reports.reports import report
from petitions.reports.selection import Selection
from petitions.review import decisions
from petitions.routing import restriction


def test_a_senders_recusal_does_not_make_the_destination_its_own_sender(forwarded, prosecutor, receiver, unit):
    restriction.recuse(prosecutor, forwarded.pk)
    restriction.rehome()
    assert receiving.incoming(receiver).get().unit == unit and not receiving.outgoing(receiver).exists()


def test_a_release_leaves_a_petition_with_the_unit_that_has_since_received_it(
    forwarded, prosecutor, receiver, make_user, other_unit
):
    make_user(Role.PROSECUTOR)
    restriction.recuse(prosecutor, forwarded.pk)
    receiving.acknowledge(receiver, forwarded.pk)
    restriction.release(receiver, forwarded.pk, [prosecutor.pk], "Foi engano.")
    forwarded.refresh_from_db()
    assert (forwarded.state, forwarded.unit) == (State.RECEIVED, other_unit)


def test_a_release_sends_nothing_back_to_a_unit_whose_prosecutor_is_away(make_petition, prosecutor, receiver):
    restriction.recuse(prosecutor, (petition := make_petition()).pk)
    prosecutor.absent_until = timezone.localdate()
    prosecutor.save()
    restriction.release(receiver, petition.pk, [prosecutor.pk], "Foi engano.")
    petition.refresh_from_db()
    assert [petition.unit_id] == receiver.unit_ids


def test_a_receipt_still_counts_after_a_call_back_and_the_new_decision_can_be_undone(
    forwarded, receiver, unit, clerk, manager, decide
):
    receiving.acknowledge(receiver, forwarded.pk)
    decisions.forward_by_hand(receiver, forwarded.pk, unit, "Prevenção.")
    restriction.mark(receiver, forwarded.pk, clerk)
    selection = Selection(manager, {})
    assert selection.is_valid()
    restriction.release(receiver, forwarded.pk, [clerk.pk], "Homônimo.")
    assert report(selection, MEASURES["receipt"], "unit").total["all"] == 1

    decision = decide(forwarded, "EDU", by=receiver)
    for _retry in range(2):
        assert decisions.undo(receiver, forwarded.pk, decision.pk).state == State.WAITING

from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.urls import reverse
from django.utils import timezone

from petitions.inbox import receiving
from petitions.intake import amendment
from petitions.lib.errors import Conflict, Refusal
from petitions.office.actors import OPERATOR
from petitions.office.models import Area, Role, Unit, User
from petitions.records.models import Alert, Petition, Source, State
from petitions.review import decisions
from petitions.review.queue import waiting_for


def forwardings(petition):
    return list(petition.forwardings.order_by("pk").values_list("status", flat=True))


def test_the_sender_owns_it_until_it_is_acknowledged(forwarded, unit, other_unit, receiver):
    assert (forwarded.state, forwarded.unit, forwarded.days_left) == (State.FORWARDED, unit, 30)
    petition = receiving.acknowledge(receiver, forwarded.pk)
    assert (petition.unit, petition.destination, petition.days_left) == (other_unit, None, None)
    receiving.acknowledge(receiver, forwarded.pk)
    assert forwardings(petition) == ["received"]


def test_only_the_destinations_prosecutors_acknowledge(forwarded, prosecutor, make_user, other_unit):
    with pytest.raises(Conflict):
        receiving.acknowledge(prosecutor, forwarded.pk)
    with pytest.raises(PermissionDenied):
        receiving.acknowledge(make_user(Role.CLERK, units=[other_unit]), forwarded.pk)
    with pytest.raises(Http404):
        receiving.acknowledge(make_user(Role.PROSECUTOR, units=[]), forwarded.pk)


def test_the_receiver_may_correct_the_area(forwarded, receiver):
    petition = receiving.acknowledge(receiver, forwarded.pk, Area.objects.get(pk="ELD"))
    assert (petition.area_id, petition.source) == ("ELD", Source.RECEIVER)


def test_undo_recalls_it_and_the_destination_can_no_longer_read_it(forwarded, prosecutor, receiver):
    petition = decisions.undo(prosecutor, forwarded.pk, forwarded.decisions.get().pk)
    assert (petition.state, petition.area, forwardings(petition)) == (State.WAITING, None, ["recalled"])
    assert not Petition.objects.visible_to(receiver).exists()


def test_undo_comes_too_late_after_acknowledgement(forwarded, prosecutor, receiver):
    receiving.acknowledge(receiver, forwarded.pk)
    with pytest.raises(Conflict):
        decisions.undo(prosecutor, forwarded.pk, forwarded.decisions.get().pk)


def test_a_return_needs_a_reason_and_keeps_the_clock_running(forwarded, receiver, prosecutor):
    with pytest.raises(Refusal):
        receiving.return_to_sender(receiver, forwarded.pk, " ")
    petition = receiving.return_to_sender(receiver, forwarded.pk, "É de outra comarca.")
    assert (petition.due, petition.days_left, petition.returns) == (forwarded.due, 30, 1)
    assert list(waiting_for(prosecutor)) == [petition]
    assert petition.notes.get().text == "É de outra comarca."


def test_it_never_goes_back_to_the_unit_that_returned_it(forwarded, receiver, rule, decide):
    central = rule("Central")
    receiving.return_to_sender(receiver, forwarded.pk, "Não é nosso.")
    decide(forwarded)
    assert forwarded.destination == central


@pytest.mark.parametrize("has_fallback", [True, False])
def test_after_a_return_that_leaves_no_rule_the_prosecutor_chooses_while_the_clock_runs(
    forwarded, receiver, prosecutor, unit, rule, decide, client_for, has_fallback
):
    if has_fallback:
        rule(unit)
    third, client = rule("Preventa", area="CRI"), client_for(prosecutor)
    receiving.return_to_sender(receiver, forwarded.pk, "Não é nosso.")
    decide(forwarded)
    assert (forwarded.state, forwarded.days_left) == (State.CONFIRMING, 30)
    assert "nenhuma regra leva a outra unidade" in client.get(reverse("queue")).text

    client.post(reverse("confirm_destination", args=[forwarded.pk]), {"unit": third.pk, "reason": "Prevenção."})

    assert Petition.objects.get().destination == third


def test_a_slip_on_receipt_can_be_corrected(forwarded, receiver, prosecutor, client_for):
    receiving.acknowledge(receiver, forwarded.pk, Area.objects.get(pk="ELD"))
    url = reverse("act", args=[forwarded.pk, "correct-area"])
    assert client_for(prosecutor).post(url, {"area": "CON"}).status_code == 404
    client_for(receiver).post(url, {"area": "EDU"})
    assert [decision.area_id for decision in forwarded.decisions.order_by("pk")] == ["HEA", "ELD", "EDU"]
    assert Petition.objects.filter(area="EDU", state=State.RECEIVED).exists()


def test_undoing_a_decision_made_after_a_return_restores_the_returned_state(
    forwarded, receiver, prosecutor, rule, decide
):
    rule("Central")
    returned = receiving.return_to_sender(receiver, forwarded.pk, "É de idoso.", Area.objects.get(pk="ELD"))
    petition = decisions.undo(prosecutor, forwarded.pk, decide(forwarded, "FAM").pk)
    assert (petition.state, petition.area_id, petition.source) == (State.WAITING, "ELD", Source.RECEIVER)
    assert (petition.validated_at, forwardings(petition)) == (returned.validated_at, ["returned", "recalled"])


def test_a_hand_off_outside_stops_the_clock_and_the_unit_stays_the_owner(rule, make_petition, decide, clerk, unit):
    body = rule("Defensoria", outside=True)
    petition = make_petition()
    decide(petition)
    assert petition.days_left == 30
    petition = receiving.record_hand_off(clerk, petition.pk, "Ofício 12")
    assert (petition.state, petition.unit, petition.destination) == (State.REFERRED, unit, body)
    assert petition.days_left is None


def test_a_hand_off_recorded_by_mistake_is_undone(rule, make_petition, decide, clerk, prosecutor, receiver):
    body, petition = rule("Defensoria", outside=True), make_petition()
    decision = decide(petition)
    receiving.record_hand_off(clerk, petition.pk)
    with pytest.raises(Http404):
        receiving.undo_hand_off(receiver, petition.pk, "Engano.")
    with pytest.raises(Refusal, match="motivo"):
        receiving.undo_hand_off(clerk, petition.pk, "")
    for _attempt in range(2):
        receiving.undo_hand_off(clerk, petition.pk, "Engano.")
    with pytest.raises(Conflict):
        receiving.undo_hand_off(prosecutor, petition.pk, "Engano.")

    petition = receiving.to_hand_off(clerk).get()
    assert (petition.destination, petition.days_left, forwardings(petition)) == (body, 30, ["sent"])
    assert decisions.undo(prosecutor, petition.pk, decision.pk).state == State.WAITING


def test_undoing_a_hand_off_keeps_an_earlier_receipt_and_a_redaction(forwarded, rule, receiver):
    receiving.acknowledge(receiver, forwarded.pk)
    decisions.forward_by_hand(receiver, forwarded.pk, rule("Defensoria", area="FAM", outside=True), "É de lá.")
    receiving.record_hand_off(receiver, forwarded.pk)
    receiving.undo_hand_off(receiver, forwarded.pk, "Engano.")
    assert decisions.undoable(Petition.objects.get()) is None

    receiving.record_hand_off(receiver, forwarded.pk).change(redacted=True)
    with pytest.raises(Refusal, match="triagem"):
        receiving.undo_hand_off(receiver, forwarded.pk, "Outro engano.")
    assert forwardings(forwarded) == ["received", "handed_off"]


def test_a_clerks_hand_off_does_not_silence_an_alert(rule, make_petition, decide, clerk, prosecutor):
    rule("Defensoria", outside=True)
    decide(petition := make_petition())
    amendment.amend(clerk, petition.pk, petition.revision, text="Ele disse que vai me matar hoje.")
    assert receiving.record_hand_off(clerk, petition.pk).escalate_at
    assert [alert.user for alert in Alert.objects.filter(pending=True)] == [prosecutor]


def test_forwarding_by_hand_recalls_the_first_forwarding(forwarded, prosecutor, rule):
    earlier_case = rule("Preventa", area="CRI")
    with pytest.raises(Refusal):
        decisions.forward_by_hand(prosecutor, forwarded.pk, earlier_case, "")
    petition = decisions.forward_by_hand(prosecutor, forwarded.pk, earlier_case, "Prevenção.")
    assert (petition.destination, forwardings(petition)) == (earlier_case, ["recalled", "sent"])


def test_an_urgent_petition_alerts_its_destination_and_then_the_sender_if_returned(
    rule, other_unit, make_petition, decide, receiver, prosecutor
):
    rule(other_unit)
    petition = make_petition(urgent=True)
    decide(petition)
    assert [alert.user for alert in Alert.objects.filter(pending=True)] == [receiver]
    receiving.return_to_sender(receiver, petition.pk, "Não é nosso.")
    assert [alert.user for alert in Alert.objects.filter(pending=True)] == [prosecutor]


@pytest.mark.parametrize(("days_from_today", "covers"), [(0, True), (-1, False)])
def test_a_substitute_stands_in_through_the_last_day_of_absence(
    forwarded, receiver, other_unit, make_user, days_from_today, covers
):
    substitute = make_user(Role.PROSECUTOR, units=[])
    receiver.substitute, receiver.absent_until = substitute, timezone.localdate() + timedelta(days_from_today)
    receiver.save()
    assert receiving.incoming(substitute).exists() is covers
    assert list(User.prosecutors_of(other_unit.pk)) == [substitute if covers else receiver]


def test_a_clerk_named_as_substitute_gains_nothing(forwarded, receiver, make_user):
    clerk = make_user(Role.CLERK, units=[])
    User.objects.filter(pk=receiver.pk).update(substitute=clerk, absent_until=timezone.localdate())
    assert not Petition.objects.visible_to(clerk).exists()


def test_a_petition_imported_with_only_its_comarca_keeps_it_and_goes_there(
    make_petition, places, rule, decide, unit
):
    Unit.objects.filter(pk=unit.pk).update(municipality="Maringá")
    there, petition = rule("Promotoria de Londrina", "Londrina"), make_petition(comarca="LONDRINA")

    amendment.amend(OPERATOR, petition.pk, petition.revision, channel="phone")
    decide(petition)

    assert petition.destination == there

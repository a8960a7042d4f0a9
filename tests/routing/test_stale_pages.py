"""A page that stayed open while its petition, or its reader, moved on."""

import pytest
from django.http import Http404
from django.urls import reverse

from petitions.inbox import receiving
from petitions.lib.errors import Conflict
from petitions.office.models import Area, Role, User
from petitions.records.models import Outcome, Petition, State
from petitions.review import decisions, labelling
from petitions.review.labelling import Choice

HTMX = {"HX-Request": "true"}


def test_receiving_a_recalled_petition_says_what_may_have_happened(forwarded, prosecutor, receiver, client_for):
    decisions.undo(prosecutor, forwarded.pk, labelling.current_decision(forwarded).pk)

    response = client_for(receiver).post(reverse("act", args=[forwarded.pk, "receive"]), headers=HTMX)

    assert response.status_code == 404
    assert "não está mais ao seu alcance" in response.text


def test_whoever_has_left_the_unit_can_neither_undo_nor_read(forwarded, prosecutor, client_for):
    decision = labelling.current_decision(forwarded)
    prosecutor.units.clear()
    with pytest.raises(Http404):
        decisions.undo(User.objects.get(pk=prosecutor.pk), forwarded.pk, decision.pk)
    assert Petition.objects.get().state == State.FORWARDED

    decisions.undo(prosecutor, forwarded.pk, decision.pk)  # while still of the unit
    again = client_for(prosecutor).post(reverse("undo", args=[forwarded.pk, decision.pk]), headers=HTMX)
    assert forwarded.text not in again.text


@pytest.mark.parametrize("choice", [{"outcome": Outcome.GUIDANCE}, {"area": Area(pk="HEA")}])
def test_confirming_after_a_colleagues_act_shows_no_tick(
    make_petition, rule, other_unit, decide, prosecutor, make_user, client_for, choice
):
    rule(other_unit)
    shown, colleague = decide(petition := make_petition(blind=True)), make_user(Role.PROSECUTOR)
    undone = decisions.undo(colleague, petition.pk, shown.pk)
    decisions.decide(colleague, petition.pk, undone.revision, Choice(**choice))
    following = make_petition()

    url = reverse("confirm_destination", args=[petition.pk])
    page = client_for(prosecutor).post(url, {"decision": shown.pk}, headers=HTMX).text

    assert 'id="last"' not in page
    assert f"{colleague} já decidiu {petition.protocol}" in page
    assert f"Agora você está vendo {following.protocol}" in page


def test_only_whoever_confirmed_may_repeat_it(make_petition, rule, other_unit, decide, prosecutor, make_user):
    rule(other_unit)
    shown, colleague = decide(petition := make_petition(blind=True)), make_user(Role.PROSECUTOR)
    for _ in range(2):
        decisions.confirm_destination(colleague, petition.pk, shown.pk)
    with pytest.raises(Conflict, match=colleague.name):
        decisions.confirm_destination(prosecutor, petition.pk, shown.pk)
    assert petition.forwardings.count() == 1


def test_forwarding_to_the_present_destination_is_refused(forwarded, prosecutor, other_unit, client_for):
    form = {"unit": other_unit.pk, "reason": "Prevenção."}
    response = client_for(prosecutor).post(reverse("act", args=[forwarded.pk, "forward"]), form, headers=HTMX)
    assert response.status_code == 409 and "já é o destino" in response.text


def test_forwarding_by_hand_may_be_retried_but_not_with_another_reason(forwarded, prosecutor, rule):
    third = rule("Preventa", area="CRI")
    for _ in range(2):
        decisions.forward_by_hand(prosecutor, forwarded.pk, third, "Prevenção.")
    with pytest.raises(Conflict):
        decisions.forward_by_hand(prosecutor, forwarded.pk, third, "Outro motivo.")
    assert forwarded.notes.get().text == "Prevenção."


def test_a_colleagues_receipt_is_not_reported_as_ones_own(forwarded, receiver, make_user, other_unit):
    receiving.acknowledge(receiver, forwarded.pk)
    with pytest.raises(Conflict, match=receiver.name):
        receiving.acknowledge(make_user(Role.PROSECUTOR, units=[other_unit]), forwarded.pk)


def test_a_colleagues_hand_off_is_not_reported_as_ones_own(make_petition, rule, decide, clerk, prosecutor):
    rule("Procon", outside=True)
    decide(petition := make_petition())
    receiving.record_hand_off(clerk, petition.pk, "Ofício 12")
    with pytest.raises(Conflict, match=clerk.name):
        receiving.record_hand_off(prosecutor, petition.pk, "Ofício 13")


def test_a_colleagues_undo_is_not_reported_as_ones_own(forwarded, prosecutor, make_user):
    decision, colleague = labelling.current_decision(forwarded), make_user(Role.PROSECUTOR)
    decisions.undo(colleague, forwarded.pk, decision.pk)
    with pytest.raises(Conflict, match=colleague.name):
        decisions.undo(prosecutor, forwarded.pk, decision.pk)


def test_the_same_decision_from_a_second_tab_does_not_swallow_its_note(make_petition, prosecutor, client_for):
    url, client = reverse("decide", args=[make_petition().pk]), client_for(prosecutor)
    client.post(url, {"revision": 0, "area": "HEA"}, headers=HTMX)
    page = client.post(url, {"revision": 0, "area": "HEA", "note": "Ligar para o posto."}, headers=HTMX).text
    assert 'id="last"' not in page and "Ligar para o posto." in page

"""Receiving from the list: many at once, with their numbers, and by keyboard."""

import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from petitions.inbox import receiving
from petitions.intake import additions
from petitions.lib.errors import Conflict
from petitions.office.actors import CITIZEN
from petitions.office.models import Role
from petitions.records.models import Petition, State
from petitions.review import decisions
from petitions.screening import urgency


@pytest.fixture
def send(make_petition, rule, other_unit, decide):
    rule(other_unit, area="HEA")

    def forward(**fields):
        decide(petition := make_petition(**fields))
        return petition

    return forward


def received():
    return dict(Petition.objects.filter(state=State.RECEIVED).values_list("pk", "external_id"))


def test_the_list_names_the_sender(send, receiver, prosecutor, unit, client_for):
    send()
    page = client_for(receiver).get(reverse("inbox")).text
    assert f"De {unit.name}" in page and prosecutor.name in page


def test_one_that_cannot_be_received_does_not_hold_up_the_rest(
    send, make_petition, receiver, prosecutor, client_for
):
    plain, numbered, twin, recalled = (send() for _ in range(4))
    decisions.undo(prosecutor, recalled.pk, recalled.decisions.get().pk)
    form = {"petition": [plain.pk, numbered.pk, twin.pk, recalled.pk, "x", "9" * 30]}
    form |= {f"number-{numbered.pk}": " 0046.27.000123-4 ", f"number-{twin.pk}": "0046.27.000123-4"}

    for _ in range(2):
        page = client_for(receiver).post(reverse("inbox_receive"), form).text
        assert "2 atendimentos recebidos" in page and f"{twin}: Outro atendimento" in page
        assert recalled.protocol not in page
        assert received() == {plain.pk: None, numbered.pk: "0046.27.000123-4"}


def test_a_clerk_receives_nothing_but_records_the_number_later(send, receiver, make_user, other_unit, client_for):
    petition, clerk = send(), make_user(Role.CLERK, units=[other_unit])
    form, client = {"petition": petition.pk, f"number-{petition.pk}": "NF 77"}, client_for(clerk)
    assert client.post(reverse("inbox_receive"), form).status_code == 403
    client.post(reverse("inbox_number"), form)
    assert Petition.objects.get().external_id is None

    receiving.acknowledge(receiver, petition.pk)
    assert list(receiving.unnumbered(clerk)) == [petition]
    client.post(reverse("inbox_number"), form)
    assert received() == {petition.pk: "NF 77"} and not receiving.unnumbered(clerk)


def test_a_number_is_never_replaced_in_passing(send, receiver):
    petition = send(external_id="OUV-1")
    with pytest.raises(Conflict, match="OUV-1"):
        receiving.acknowledge(receiver, petition.pk, external_id="NF 77")
    assert received() == {}


@pytest.mark.parametrize("is_shown", [True, False])
@pytest.mark.parametrize("where", ["list", "page"])
@pytest.mark.parametrize("action", ["receive", "hand-off"])
def test_only_an_alert_that_the_page_showed_is_ended(
    action,
    where,
    is_shown,
    make_petition,
    rule,
    decide,
    other_unit,
    receiver,
    prosecutor,
    clerk,
    client_for,
    time_machine,
):
    rule(other_unit if action == "receive" else "Procon", outside=True)
    decide(petition := make_petition())
    client = client_for(receiver if action == "receive" else prosecutor)
    if where == "list":
        shown = reverse("inbox", query={"tab": "incoming" if action == "receive" else "outside"})
        url = reverse(f"inbox_{action.replace('-', '_')}")
    else:
        shown, url = petition.get_absolute_url(), reverse("act", args=[petition.pk, action])

    earlier = client.get(shown).text
    urgency.raise_urgency(clerk, petition.pk)
    time_machine.move_to(timezone.now() + timedelta(minutes=1))
    seen = re.search(r'name="seen" value="(.*?)"', client.get(shown).text if is_shown else earlier)[1]
    client.post(url, {"petition": petition.pk, "seen": seen})

    petition.refresh_from_db()
    assert not petition.is_open
    assert petition.alerts.filter(pending=True).exists() == bool(petition.escalate_at) == (not is_shown)


def test_a_threat_added_to_an_urgent_petition_outlives_its_receipt(send, receiver, clerk, time_machine):
    petition = send(urgent=True)
    time_machine.move_to(seen := timezone.now() + timedelta(minutes=1))
    addition = additions.add(clerk, petition, additions.Kind.REPLY, "Ele disse que vai me matar hoje.")
    assert petition.additions.exclude(urgent_reason="").get() == addition
    assert receiving.acknowledge(receiver, petition.pk, seen=seen).escalate_at


def test_deliveries_by_other_means_are_recorded_together(make_petition, rule, decide, clerk, client_for):
    rule("Procon", outside=True)
    petitions = [make_petition() for _ in range(3)]
    for petition in petitions:
        decide(petition)
    client_for(clerk).post(reverse("inbox_hand_off"), {"petition": [each.pk for each in petitions[:2]]})
    assert list(receiving.to_hand_off(clerk)) == petitions[2:]


@pytest.mark.once
def test_the_inbox_is_worked_from_the_keyboard(page_for, send, receiver):
    urgent, numbered, returned, *others = send(urgent=True), *(send() for _ in range(4))
    page = page_for(receiver)
    page.goto(reverse("inbox"))

    def at(petition):
        expect(page.locator("#inbox:has(#list[data-ready]) #preview > header h2")).to_have_text(petition.protocol)

    at(urgent)
    page.keyboard.press("ArrowDown")
    page.keyboard.type("123-4\n")
    at(returned)
    page.keyboard.press("d")
    page.keyboard.type("Não é de saúde.")
    page.locator("dialog[open] .primary").press("Enter")
    at(others[0])
    page.keyboard.type("t\n")
    expect(page.locator("#outcome")).to_contain_text("2 atendimentos recebidos")
    page.keyboard.press("Enter")  # a bounce, before the urgent one has been shown
    at(urgent)
    assert received() == {numbered.pk: "123-4"} | {each.pk: None for each in others}
    assert Petition.objects.get(pk=returned.pk).state == State.WAITING

    page.keyboard.press("Enter")
    expect(page.locator("#nothing")).to_be_visible()


def test_a_program_that_receives_does_not_end_the_alert_of_a_later_threat(
    make_petition, rule, decide, other_unit, receiver
):
    rule(other_unit)
    decide(petition := make_petition())
    additions.add(CITIZEN, petition, additions.Kind.INFORMATION, "Ele disse que vai me matar hoje.")

    assert receiving.acknowledge(receiver, petition.pk).escalate_at

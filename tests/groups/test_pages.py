import pytest
from django.urls import reverse
from playwright.sync_api import expect

from petitions.groups import fingerprints
from petitions.inbox import receiving
from petitions.office.models import AuditEntry, Unit
from petitions.records import history
from petitions.records.models import Petition, State
from tests.browser import reviewing, violations
from tests.groups.conftest import OUTAGE, groups


def tick(*petitions):
    return [f"{each.pk}:{each.revision}" for each in petitions]


def test_the_list_waits_for_the_worker_and_is_audited(make_petition, report, prosecutor, client_for):
    other, petition = report(), make_petition(OUTAGE[1], municipality="Colombo")
    client, url = client_for(prosecutor), reverse("related", args=[petition.pk])
    assert client.get(url).status_code == 204
    fingerprints.store([petition])
    assert other.text in client.get(url).text
    assert AuditEntry.objects.filter(action=history.LISTED, petition_id=other.pk, user=prosecutor).exists()


def test_a_report_that_was_sent_on_shows_its_unit_and_not_its_account(
    report, rule, other_unit, receiver, prosecutor, client_for, decide
):
    rule(other_unit)
    decide(sent := report())
    receiving.acknowledge(receiver, sent.pk)
    page = client_for(prosecutor).get(reverse("related", args=[report().pk])).text
    assert sent.protocol in page and other_unit.name in page
    assert "adutora" not in page


def test_a_clerk_learns_of_no_group_whose_other_member_is_secret(report, make_user, prosecutor, client_for, join):
    join(plain := report(), secret := report(secret=True))
    url = reverse("group", args=[plain.pk])
    assert secret.protocol in client_for(prosecutor).get(url).text
    assert client_for(make_user("clerk")).get(url).text.strip() == ""


@pytest.mark.parametrize("same", [[], ["x"], ["1:"], ["9" * 30 + ":0"], ["1:0\x00"]])
def test_bad_ticks_are_refused(make_petition, prosecutor, client_for, same):
    url = reverse("decide_group", args=[make_petition().pk])
    assert client_for(prosecutor).post(url, {"revision": 0, "area": "CON", "same": same}).status_code == 409


def test_a_destination_chosen_by_hand_applies_to_the_ticked(report, rule, prosecutor, client_for, decide):
    rule("Saúde")
    blind, other, chosen = report(blind=True), report(), Unit.objects.create(name="Escolhida")
    decide(blind)
    data = {"revision": blind.revision, "same": tick(other), "unit": chosen.pk, "reason": "Já tem o caso."}
    assert client_for(prosecutor).post(reverse("decide_group", args=[blind.pk]), data).status_code == 200
    assert set(Petition.objects.values_list("area", "destination")) == {("HEA", chosen.pk)}


def test_reports_are_joined_to_a_decided_petition_and_leave_from_its_page(report, prosecutor, client_for, decide):
    client, decided, waiting = client_for(prosecutor), report(), report()
    decide(decided)
    assert tick(waiting)[0] in client.get(reverse("group", args=[decided.pk])).text
    client.post(reverse("join_group", args=[decided.pk]), {"revision": decided.revision, "same": tick(waiting)})
    assert set(Petition.objects.values_list("area", "membership__group").distinct().order_by()) == {
        ("HEA", waiting.membership.group_id)
    }
    client.post(reverse("leave_group", args=[waiting.pk]))
    assert groups() == []


@pytest.mark.once
def test_forty_reports_take_under_sixty_keys(make_petition, give_suggestion, rule, prosecutor, page_for):
    """By words alone, which finds fewer than the encoder does, and with one report drawn for blind review."""
    for number in range(8):
        rule(f"Promotoria do Consumidor {number}", area="CON")
    reports = [make_petition(text, municipality="Colombo", blind=n == 20) for n, text in enumerate(OUTAGE)]
    for each in reports:
        give_suggestion(each, ["CON", "HEA", "URB", "ENV", "CIV"])
    fingerprints.store(reports)
    page, keys = page_for(prosecutor), []

    def press(*pressed):
        keys.extend(pressed)
        for key in pressed:
            page.keyboard.press(key)

    def answered(*pressed):
        with page.expect_response(lambda response: response.request.method == "POST"):
            press(*pressed)

    page.goto(reverse("queue"))
    while petition := Petition.objects.filter(state=State.WAITING).order_by("pk").first():
        reviewing(page, petition)
        if petition.blind:
            expect(page.locator(".related")).to_have_count(0)
            answered("c", "o", "n", "Enter")
            expect(page.locator("#review[data-ready]:not(:has(#decision))")).to_be_visible()
        expect(page.locator("#related")).to_be_attached()
        press("=")
        if not groups():
            assert violations(page) == []
        while page.locator("#likely [name=same]:not(:checked)").count() and len(keys) < 60:
            press("9" if page.locator("#tick-in-view").count() else "Space")
        if less_likely := page.locator("#less-likely [name=same]").count():
            press("=", *["Space"] * less_likely)
        answered("Enter" if page.locator("#follow").is_visible() else "1")

    assert len(keys) < 60
    assert groups() == [{each.pk for each in reports}]
    assert len(set(Petition.objects.values_list("state", "area", "destination"))) == 1

"""An undo takes back all that the decision did, and nothing else."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from petitions.inbox import receiving
from petitions.lib.errors import Refusal
from petitions.office.models import Area
from petitions.records import secrecy
from petitions.records.models import Petition, Reason
from petitions.review import decisions
from petitions.review.labelling import Choice
from tests.browser import reviewing
from tests.conftest import pass_screening


def choice(code, *secondary):
    return Choice(Area.objects.get(pk=code), list(Area.objects.filter(pk__in=secondary)))


@pytest.mark.parametrize("codes", [["DOM"], ["HEA", "DOM"]])
def test_it_lifts_the_secrecy_of_a_mistaken_area(make_petition, prosecutor, codes):
    decision = decisions.decide(prosecutor, make_petition().pk, 0, choice(*codes))
    assert decision.petition.secret
    assert not decisions.undo(prosecutor, decision.petition_id, decision.pk).secret
    assert decisions.decide(prosecutor, decision.petition_id, Petition.objects.get().revision, choice("DOM"))
    assert Petition.objects.get().secret


@pytest.mark.parametrize("fields", [{"secret": True}, {"clerk_area_id": "DOM"}])
def test_it_keeps_a_secrecy_that_came_before(make_petition, prosecutor, decide, fields):
    decision = decide(petition := make_petition(**fields), "DOM")
    assert decisions.undo(prosecutor, petition.pk, decision.pk).secret


def test_it_keeps_a_secrecy_that_gained_another_reason(make_petition, prosecutor, decide):
    decision = decide(petition := make_petition(), "DOM")
    secrecy.flag(prosecutor, petition, Reason.PERSON)
    assert decisions.undo(prosecutor, petition.pk, decision.pk).secret


def test_it_does_not_open_an_unscreened_petition(make_petition, prosecutor, decide):
    decision = decide(petition := make_petition(screened=False), "DOM")
    assert decisions.undo(prosecutor, petition.pk, decision.pk).secret
    pass_screening(petition)
    assert not petition.secret


@pytest.mark.parametrize(("corrected", "secondary"), [("EDU", ["CHI", "ELD"]), ("ELD", ["CHI"])])
def test_secondary_areas_outlast_the_receivers_correction(
    make_petition, rule, other_unit, prosecutor, receiver, corrected, secondary
):
    rule(other_unit)
    decisions.decide(prosecutor, (pk := make_petition().pk), 0, choice("HEA", "CHI", "ELD"))
    assert receiving.acknowledge(receiver, pk, Area.objects.get(pk=corrected)).secondary_areas == secondary


def test_it_restores_imported_secondary_areas(make_petition, prosecutor):
    petition = make_petition(imported_area_id="HEA", secondary_areas=["ELD"])
    decision = decisions.decide(prosecutor, petition.pk, 0, choice("CON", "CHI"))
    undone = decisions.undo(prosecutor, petition.pk, decision.pk)
    assert (undone.area_id, undone.secondary_areas) == ("HEA", ["ELD"])


def test_the_queue_ticks_the_secondary_areas_of_a_returned_petition(
    make_petition, rule, other_unit, prosecutor, receiver, client_for
):
    rule(other_unit)
    decisions.decide(prosecutor, (pk := make_petition().pk), 0, choice("HEA", "ELD"))
    receiving.return_to_sender(receiver, pk, "É de consumidor.", Area.objects.get(pk="CON"))
    assert 'value="ELD" checked' in client_for(prosecutor).get(reverse("queue")).text


def test_an_area_retired_after_the_page_loaded_is_refused(make_petition, prosecutor):
    stale = choice("HEA", "ELD")
    Area.objects.filter(pk="ELD").update(retired=True)
    with pytest.raises(Refusal, match="Pessoa Idosa"):
        decisions.decide(prosecutor, make_petition().pk, 0, stale)


def test_what_was_ticked_and_typed_outlasts_ctrl_z(make_petition, give_suggestion, prosecutor, page_for):
    give_suggestion(first := make_petition())
    give_suggestion(second := make_petition())
    page = page_for(prosecutor)
    page.goto("/fila/")
    reviewing(page, first)
    page.get_by_text("Áreas secundárias").click()
    page.check("[name=secondary][value=ELD]")
    page.keyboard.press("1")
    reviewing(page, second)
    page.keyboard.press("+")
    page.keyboard.type("Ligar para o posto.")
    page.keyboard.press("Escape")

    page.keyboard.press("Control+z")
    reviewing(page, first)
    expect(page.locator("[name=secondary][value=ELD]")).to_be_checked()
    expect(page.locator("[name=note]")).to_have_value("")
    page.keyboard.press("3")
    reviewing(page, second)

    expect(page.locator("[name=note]")).to_have_value("Ligar para o posto.")
    assert Petition.objects.get(pk=first.pk).secondary_areas == ["ELD"]

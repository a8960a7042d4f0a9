from types import SimpleNamespace

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from petitions.api import suggestions
from petitions.intake import amendment
from petitions.office.models import Role, Unit
from petitions.privacy import withholding
from petitions.records import history
from petitions.records.models import Petition
from petitions.review import claims
from tests.browser import reviewing

TEXT = (
    "Meu nome é Helena Duarte. Minha mãe, de 88 anos, mora em Londrina e o posto não entrega o remédio dela. "
    "Meu telefone é (43) 99911-2233."
)
OFFERED = {
    "municipality": "Londrina",
    "priorities": "over_80",
    "name": "Helena Duarte",
    "contact": "(43) 99911-2233",
}


@pytest.fixture(autouse=True)
def desk_in_maringa(places, rule, unit):
    Unit.objects.filter(pk=unit.pk).update(municipality="Maringá")
    rule("Geral de Maringá", "Maringá")
    rule("Geral de Londrina", "Londrina")


@pytest.fixture
def client(client_for, prosecutor):
    return client_for(prosecutor)


@pytest.fixture
def correct(client):
    def send(petition, **values):
        url = reverse("correct_in_queue", args=[petition.pk])
        return client.post(url, {"revision": petition.revision} | values, headers={"HX-Request": "true"})

    return send


def offered(response):
    return {offer.field: offer.value for offer in response.context["offers"].pending if offer.ticked}


def opened(client, petition):
    return client.get(reverse("review", args=[petition.pk]))


def test_one_key_confirms_at_the_desk_and_in_the_queue(page_for, prosecutor, make_petition, give_suggestion):
    petition = make_petition(TEXT)
    give_suggestion(petition)
    page = page_for(prosecutor)
    page.goto("/fila/")
    reviewing(page, petition)
    expect(page.locator(".option").first).to_contain_text("comarca presumida")
    page.keyboard.press("F2")
    expect(page.locator("#review[data-ready] .option").first).to_contain_text("Geral de Londrina")
    petition.refresh_from_db()
    assert (petition.comarca, petition.priority, petition.name) == ("Londrina", 2, "Helena Duarte")
    page.keyboard.press("Control+z")
    expect(page.locator("#place")).to_contain_text("não informado")
    petition.refresh_from_db()
    assert (petition.municipality, petition.comarca, petition.priorities, petition.contact) == ("", "", [], "")

    page.goto("/novo/")
    page.get_by_label("Relato", exact=True).fill(TEXT)
    page.locator("[data-offer=contact]").uncheck()
    expect(page.locator("#id_municipality")).to_have_value("")
    page.keyboard.press("F2")
    expect(page.locator("#offers")).to_contain_text("preenchido")
    expect(page.locator("[data-offer=contact]")).not_to_be_checked()
    page.get_by_label("Forma de atendimento").select_option("Telefone")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#protocol")).to_be_visible()
    stored = Petition.objects.values_list("municipality", "priorities", "name", "contact").latest("pk")
    assert stored == ("Londrina", ["over_80"], "Helena Duarte", "")


def test_confirming_is_a_correction_that_is_safe_to_repeat(client, correct, make_petition):
    petition = make_petition(TEXT, priorities=["disability"])
    values = offered(opened(client, petition))
    assert values == OFFERED | {"priorities": "disability,over_80"}
    for _ in range(2):
        assert offered(correct(petition, **values)) == {}
    assert history.events(petition).filter(action=amendment.AMENDED).count() == 1
    assert petition.earlier_texts.get(field="priorities").text == "Deficiência"


def test_a_stale_page_or_a_colleagues_claim_changes_nothing(correct, make_petition, clerk, make_user):
    petition = make_petition(TEXT)
    amendment.amend(clerk, petition.pk, petition.revision, municipality="Paiçandu")
    assert "Paiçandu" in correct(petition, **OFFERED).text
    petition.refresh_from_db()
    claims.take_over(colleague := make_user(Role.PROSECUTOR), petition.pk)
    assert colleague.name in correct(petition, **OFFERED).text
    assert Petition.objects.values_list("municipality", "name").get() == ("Paiçandu", "")


def test_another_units_prosecutor_cannot_confirm(make_petition, client_for, receiver):
    url = reverse("correct_in_queue", args=[make_petition(TEXT).pk])
    assert client_for(receiver).post(url, {"revision": 0} | OFFERED).status_code == 404


def test_a_given_municipality_is_replaced_only_by_itself(client, correct, make_petition):
    petition = make_petition(TEXT, municipality="Maringá")
    values = offered(opened(client, petition))
    assert "municipality" not in values
    assert offered(correct(petition, **values)) == {"municipality": "Londrina"}


def test_undo_restores_an_imported_comarca(correct, make_petition):
    petition = make_petition(TEXT, comarca="Maringá")
    earlier = correct(petition, municipality="Londrina").context["undo_values"]
    petition.refresh_from_db()
    correct(petition, **earlier)
    assert Petition.objects.values_list("municipality", "comarca").get() == ("", "Maringá")


@pytest.mark.parametrize("identity", ["withheld", "anonymous"])
def test_a_hidden_identity_is_never_offered_or_echoed(client, correct, make_petition, identity):
    petition = make_petition(TEXT, identity=identity, name="Helena Duarte")
    page = opened(client, petition)
    assert offered(page).keys() == {"municipality", "priorities"}
    for response in (page, correct(petition, name="Outra Pessoa")):
        assert "Helena" not in response.text
        assert "99911" not in response.text


def test_a_covered_passage_is_not_offered(client, make_petition, clerk):
    petition = make_petition(TEXT)
    withholding.cover(clerk, petition.pk, "de 88 anos, mora em Londrina")
    assert offered(opened(client, petition)).keys() == {"name", "contact"}


def test_an_unknown_place_shows_in_the_queue_and_in_the_history(client, make_petition, decide):
    blank, unlisted, given = (make_petition(municipality=name) for name in ("", "Atlântida", "Paiçandu"))
    assert "presumem a comarca desta unidade, Maringá" in opened(client, blank).text
    assert "Atlântida não está entre os municípios" in opened(client, unlisted).text
    assert 'id="place"' not in opened(client, given).text
    decide(blank)
    assert "comarca presumida de Maringá" in client.get(blank.get_absolute_url()).text


def test_the_apis_suggestions_carry_the_details(monkeypatch):
    monkeypatch.setattr(suggestions, "suggest_now", lambda *_, **__: [{"abstain": True, "suggestions": []}])
    answer = suggestions.Suggestions().create(SimpleNamespace(data={"text": TEXT})).data
    assert (answer["municipality"], answer["age"], answer["name"]) == ("Londrina", 88, "Helena Duarte")

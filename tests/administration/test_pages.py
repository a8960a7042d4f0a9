"""The administration pages in a real browser, filled with data."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from petitions.imports.erasure import finish_erasures
from petitions.office.models import Unit
from petitions.privacy import data_requests
from petitions.review import decisions
from petitions.review.labelling import Choice
from tests.browser import violations


@pytest.mark.slow
def test_an_administrator_loads_a_sheet_tries_a_phrase_and_fills_the_roster(page_for, administrator, prosecutor):
    page = page_for(administrator)
    page.goto(reverse("units_sheet"))
    for content, shown in [
        ("Unidade;Externo\nProcon;talvez", "Linha 2"),
        ("Unidade;Externo\nProcon;sim", "1 linha"),
    ]:
        page.get_by_label("Planilha").set_input_files(
            {"name": "u.csv", "mimeType": "", "buffer": content.encode()}
        )
        page.get_by_role("button", name="Carregar").click()
        expect(page.get_by_text(shown)).to_be_visible()
    assert Unit.objects.get(outside=True).name == "Procon"

    page.goto(reverse("phrases"))
    page.locator("[name=urgent_phrases]").fill("barragem + rach*")
    page.get_by_label("Texto para testar").fill("A BARRAGEM RACHOU")
    expect(page.locator("#verdict")).to_contain_text("barragem + rach*")
    assert violations(page) == []

    page.goto(reverse("roster"))
    page.locator("[name=user]").select_option(label=prosecutor.name)
    page.get_by_role("button", name="Incluir na escala").click()
    expect(page.get_by_text("De plantão agora:")).to_be_visible()
    assert violations(page) == []


def test_a_prosecutor_exports_and_redacts_a_record(page_for, administrator, prosecutor, make_petition):
    petition = make_petition(name="Zuleica Braga", identity="withheld")
    decisions.decide(prosecutor, petition.pk, 0, Choice(outcome="guidance"))
    data_requests.file(administrator, "Zuleica Braga", "", "Ofício 12.")
    page = page_for(prosecutor)
    page.goto(reverse("data_requests"))
    page.get_by_role("link", name="Zuleica Braga").click()
    page.get_by_role("link", name=petition.protocol).click()
    page.get_by_label("Motivo").fill("Identidade conferida.")
    with page.expect_download() as download:
        page.get_by_role("button", name="Baixar cópia").click()
    assert download.value.suggested_filename == f"{petition.protocol}.zip"
    assert violations(page) == []

    page.get_by_role("link", name="Suprimir todo o registro").click()
    assert violations(page) == []
    page.get_by_label("Motivo").fill("Pediu a eliminação.")
    page.get_by_role("button", name="Suprimir em definitivo").click()
    expect(page.get_by_text("Campos apagados: 2")).to_be_visible()
    finish_erasures()
    page.reload()
    expect(page.get_by_text("Suprimido", exact=True)).to_be_visible()


def test_place_forms_offer_the_names_already_listed(admin, submit):
    submit("municipality_add", name="Sarandi", comarca="Maringá")
    assert '<option value="Sarandi"' in admin.get(reverse("unit_add")).text
    assert '<option value="Maringá"' in admin.get(reverse("municipality_add")).text

"""The queue in a browser: its keys for proposals and narrowing, and its fit on a laptop and a phone."""

import pytest
from playwright.sync_api import expect

from petitions.answers.models import AnswerSettings
from petitions.office.models import Area, Municipality, Role, Unit
from petitions.records.models import Petition, Source, State
from petitions.review import proposals
from petitions.review.labelling import Choice
from petitions.routing import restriction
from petitions.routing.models import Rule
from petitions.suggestions.models import ModelVersion
from tests.browser import reviewing, violations
from tests.conftest import ACCOUNT

pytestmark = pytest.mark.once

OUT_OF_VIEW = """() => [...document.querySelectorAll("#decision :is(button, a, summary, #other)")]
    .filter((control) => control.checkVisibility())
    .filter((control) => {
        const { top, bottom, left, right } = control.getBoundingClientRect();
        return top < 0 || bottom > innerHeight || left < 0 || right > innerWidth;
    })
    .map((control) => control.outerHTML)"""


def test_every_way_to_decide_is_in_view(page_for, prosecutor, make_user, make_petition, give_suggestion):
    AnswerSettings.objects.create(pk=1, enabled=True)
    Municipality.objects.create(name="Vale das Araucárias", comarca="Vale das Araucárias")
    far = Unit.objects.create(name="12ª Promotoria de Justiça de Proteção à Saúde Pública de Vale das Araucárias")
    Rule.objects.create(comarca="Vale das Araucárias", unit=far)
    make_user(Role.PROSECUTOR, units=[far])
    fields = {"municipality": "Vale das Araucárias"}
    decided, crowded = make_petition(**fields), make_petition(f"{ACCOUNT} Tenho 82 anos. " * 25, **fields)
    blind, urgent = make_petition(blind=True), make_petition(urgent=True, **fields)
    restriction.recuse(make_user(Role.PROSECUTOR, name="Otávio Quaresma"), crowded.pk)
    crowded.refresh_from_db()
    aide, areas = make_user(Role.AIDE, name="Beatriz Albuquerque"), Area.objects.in_bulk()
    proposals.propose(aide, crowded.pk, crowded.revision, Choice(areas["HEA"], [areas["ELD"]]), "Há caso igual.")
    for petition in (decided, crowded, urgent):
        give_suggestion(petition)
    ModelVersion.objects.update(is_starter=True)

    page = page_for(prosecutor)
    page.goto("/fila/")
    # The unanswered alert stays above the page throughout.
    for petition, key in ((urgent, "0"), (decided, "1"), (crowded, "0"), (blind, None)):
        reviewing(page, petition)
        assert page.evaluate(OUT_OF_VIEW) == []
        if petition == crowded:
            expect(page.locator("#proposal, #outcomes > button, .option[data-rank]")).to_have_count(9)
            for scheme in ("dark", "light"):
                page.emulate_media(color_scheme=scheme)
                assert violations(page) == []
            page.mouse.wheel(0, 2000)
            page.wait_for_function("scrollY > 0")
            assert page.evaluate(OUT_OF_VIEW) == []
            page.set_viewport_size({"width": 360, "height": 740})
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            page.set_viewport_size({"width": 1366, "height": 768})
        if key:
            page.keyboard.press(key)


def test_an_aide_prepares_and_a_prosecutor_confirms_with_one_key(
    page_for, prosecutor, make_user, make_petition, give_suggestion
):
    unprepared, petition = make_petition(clerk_area_id="EDU"), make_petition()
    give_suggestion(petition)
    page = page_for(make_user(Role.AIDE))
    page.goto("/preparar/")
    reviewing(page, unprepared)
    page.keyboard.press("0")
    reviewing(page, petition)
    page.get_by_text("Áreas secundárias").click()
    page.get_by_label("Consumidor").check()
    page.keyboard.press("Escape")
    page.keyboard.press("2")
    expect(page.locator("#last")).to_contain_text(petition.protocol)

    page = page_for(prosecutor)
    page.goto("/fila/")
    reviewing(page, unprepared)
    page.keyboard.press("@")
    page.get_by_label("Só os que a assessoria já preparou").check()
    page.keyboard.press("Enter")
    reviewing(page, petition)
    page.keyboard.press("Enter")
    expect(page.locator("#review")).to_contain_text("Nada aguarda nesta parte da fila")
    decided = Petition.objects.values_list("state", "area", "secondary_areas", "source").get(pk=petition.pk)
    assert decided == (State.VALIDATED, "ELD", ["CON"], Source.SEEN)

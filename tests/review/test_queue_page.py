"""The queue in a browser: its keys for proposals and narrowing, and its fit on a laptop and a phone."""

import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from petitions.answers.models import AnswerSettings
from petitions.groups import fingerprints, pool
from petitions.office.models import Area, Municipality, Role, Unit
from petitions.records.models import Attachment, Petition, Source, State
from petitions.review import proposals
from petitions.review.labelling import Choice
from petitions.routing import restriction
from petitions.routing.models import Rule
from petitions.suggestions import scoring
from petitions.suggestions.models import ModelVersion, Suggestion
from tests.browser import reviewing, violations
from tests.conftest import ACCOUNT

pytestmark = pytest.mark.once

LAPTOP = {"width": 1366, "height": 650}  # what the browser's and the system's bars leave of 1366×768
OUT_OF_VIEW = """() => [...document.querySelectorAll(":is(#decision, #ticked) :is(button, a, summary, #other)")]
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
    long = f"{ACCOUNT} Tenho 82 anos. " * 25
    decided, crowded = make_petition(**fields), make_petition(long, **fields)
    blind, urgent = make_petition(blind=True), make_petition(urgent=True, **fields)
    pool.forget()
    fingerprints.store([crowded, make_petition(long, **fields)])
    for name in ("laudo.pdf", "receita.pdf", "foto.jpg"):
        Attachment.objects.create(petition=crowded, filename=name, file=ContentFile(b"x", name=name))
    restriction.recuse(make_user(Role.PROSECUTOR, name="Otávio Quaresma"), decided.pk)
    aide, areas = make_user(Role.AIDE, name="Beatriz Albuquerque"), Area.objects.in_bulk()
    proposed = Choice(areas["URB"], [areas[code] for code in ("ELD", "DIS", "HEA")])
    proposals.propose(aide, crowded.pk, crowded.revision, proposed, "Há caso igual.")
    for petition in (decided, crowded, urgent):
        give_suggestion(petition)
    ModelVersion.objects.update(is_starter=True)
    suggestion = scoring.latest(crowded)
    parts = [{"label": "HEA", "spans": [[0, 50]]}, {"label": "ELD", "spans": [[50, 100]]}]
    Suggestion._base_manager.filter(pk=suggestion.pk).update(prediction=suggestion.prediction | {"parts": parts})

    page = page_for(prosecutor)
    page.set_viewport_size(LAPTOP)
    page.goto("/fila/")
    # The unanswered alert stays above the page throughout.
    for petition, key in ((urgent, "0"), (decided, "1"), (crowded, "0"), (blind, None)):
        reviewing(page, petition)
        assert page.evaluate(OUT_OF_VIEW) == []
        if petition == crowded:
            expect(page.locator("#proposal, #outcomes > button, .option[data-rank]")).to_have_count(9)
            for part in ("#several-matters", ".tile", "#ticked", ".offers"):
                expect(page.locator(part).first).to_be_visible()
            for name in ("Pedir informações", "Desmembrar", "Agrupar", "Impedimento", "Pular"):
                expect(page.locator("#decision .button", has_text=name)).to_be_in_viewport(ratio=1)
            assert page.evaluate(OUT_OF_VIEW) == []
            for scheme in ("dark", "light"):
                page.emulate_media(color_scheme=scheme)
                assert violations(page) == []
            page.get_by_role("button", name="Agrupar").click()
            expect(page.locator("#likely [name=same]")).to_be_focused()
            page.wait_for_function("scrollY > 0")
            assert page.evaluate(OUT_OF_VIEW) == []
            page.set_viewport_size({"width": 360, "height": 740})
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            page.set_viewport_size(LAPTOP | {"height": 768})
            page.evaluate("scrollTo(0, 0)")
            assert page.evaluate(OUT_OF_VIEW) == []
            page.set_viewport_size(LAPTOP)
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

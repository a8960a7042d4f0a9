import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from petitions.suggestions.models import ModelVersion, Serving, Suggestion
from tests.browser import violations

PREAMBLE = "CONSELHO TUTELAR\nOfício nº 12/2026\n\n" + "Cumprimentando-o, encaminhamos o relato recebido.\n" * 40
FACTS = "Uma idosa de 88 anos vive sozinha, sem comida, e o filho fica com a aposentadoria."
TEXT = f"{PREAMBLE}{FACTS}\n\nAtenciosamente,\nA coordenação"


def options_in(response):
    return re.findall(r'<button class="option.*?</button>', response.text, re.DOTALL)


@pytest.fixture
def letter(make_petition):
    def make(abstain=False, **fields):
        petition = make_petition(TEXT, **fields)
        version = ModelVersion.objects.create(is_starter=True)
        Serving(pk=1, version=version).save()
        keyword = {"start": TEXT.index("idosa"), "end": TEXT.index(" de 88"), "weight": 1.0}
        prediction = {
            "abstain": abstain,
            "suggestions": [
                {"label": "ELD", "probability": 0.99, "keywords": [keyword]},
                {"label": "HEA", "probability": 0.01, "keywords": [keyword]},
            ],
        }
        checksum = Suggestion.checksum(petition.text)
        Suggestion.objects.create(
            petition=petition, version=version, text_checksum=checksum, prediction=prediction
        )
        petition.change(scored=True)
        return petition

    return make


def test_a_blind_review_is_dimmed_and_gets_no_other_hint(letter, client_for, prosecutor):
    letter(blind=True)

    response = client_for(prosecutor).get(reverse("queue"))

    assert f'</span>{FACTS}<span class="dimmed">' in response.text
    assert (response.context["suggestion"], response.context["advice"].options) == (None, [])


def test_the_queue_and_the_page_open_at_the_matter_and_hide_nothing(letter, page_for, prosecutor):
    petition, page = letter(), page_for(prosecutor)

    for url in (reverse("queue"), petition.get_absolute_url()):
        page.goto(url)

        expect(page.locator(".account mark")).to_be_in_viewport()
        assert page.locator(".account").inner_text() == TEXT
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert not violations(page)


def test_an_unlikely_suggestion_is_brief_and_keeps_its_key(letter, client_for, prosecutor):
    letter()

    likely, unlikely = options_in(client_for(prosecutor).get(reverse("queue")))

    assert "brief" not in likely and "idosa" in likely
    assert "brief" in unlikely and "idosa" not in unlikely and 'data-key="2"' in unlikely and "1%" in unlikely


def test_an_abstention_shows_no_percentage(letter, client_for, prosecutor):
    letter(abstain=True)

    response = client_for(prosecutor).get(reverse("queue"))

    assert "O modelo não sugere nenhuma área." in response.text
    assert [("%" in option, "data-key" in option) for option in options_in(response)] == [(False, True)] * 2

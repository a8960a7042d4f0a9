import pytest
from django.urls import reverse
from playwright.sync_api import expect

from petitions.suggestions.models import ModelVersion, Serving, Suggestion
from tests.browser import violations

PREAMBLE = "CONSELHO TUTELAR\nOfício nº 12/2026\n\n" + "Cumprimentando-o, encaminhamos o relato recebido.\n" * 40
FACTS = "Uma idosa de 88 anos vive sozinha, sem comida, e o filho fica com a aposentadoria."
TEXT = f"{PREAMBLE}{FACTS}\n\nAtenciosamente,\nA coordenação"


@pytest.fixture
def letter(make_petition):
    def make(**fields):
        petition = make_petition(TEXT, **fields)
        version = ModelVersion.objects.create(is_starter=True)
        Serving(pk=1, version=version).save()
        keyword = {"start": TEXT.index("idosa"), "end": TEXT.index(" de 88"), "weight": 1.0}
        prediction = {
            "abstain": False,
            "suggestions": [{"label": "ELD", "probability": 0.9, "keywords": [keyword]}],
            "matter": [[len(PREAMBLE), len(PREAMBLE + FACTS)]],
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
        assert not violations(page)

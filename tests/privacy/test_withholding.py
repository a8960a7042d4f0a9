"""Withheld and anonymous petitioners, and passages covered by hand."""

import re

import pytest
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from petitions.intake.amendment import amend
from petitions.lib.errors import Conflict, Refusal
from petitions.ml.text import fold
from petitions.office.models import Role
from petitions.privacy import withholding
from petitions.records import history, search
from petitions.records.models import Identity, Petition
from tests.browser import violations
from tests.conftest import pass_screening

STORY = "Sou a merendeira do turno da noite e vi o desvio da merenda. O pessoal me trata por Formiga."


def findable(word):
    return search.search(Petition.objects.all(), word).exists()


def words_of(text):
    return set(re.findall(r"[^\W_]{3,}", fold(text)))


@pytest.mark.parametrize(
    "fields",
    [
        {"identity": Identity.ANONYMOUS},
        {"identity": Identity.WITHHELD},
        {"identity": Identity.WITHHELD, "name": "Marcelo"},
        {"identity": Identity.WITHHELD, "name": "Marcelo Pimenta", "cpf": "31827490561", "contact": "4433221100"},
    ],
    ids=["anonymous", "no field", "first name", "every field"],
)
def test_no_identifier_can_be_read_or_found(fields, make_petition, client_for, clerk):
    text = (
        "Marcelo Vasconcelos Pimenta, CPF 318.274.905/61, RG 7.654.321-0, celular 99876-\n5432, da Rua das "
        "Araucárias, 120, diz que falta merenda."
    )
    petition = make_petition(text, **fields)
    page = client_for(clerk).get(petition.get_absolute_url()).text

    identifiers = ["Marcelo", "Vasconcelos", "Pimenta", "318.274", "7.654.321", "99876", "Araucárias"]
    assert [each for each in identifiers if each in page or findable(each)] == []
    assert "diz que falta merenda" in page and findable("merenda")


NAMES = st.tuples(
    st.sampled_from(["Marcelo", "Luís", "Thaís", "Jucivaldo", "Odete", "Vitória", "Maria do Socorro"]),
    st.sampled_from(["", "Vasconcelos", "de Souza", "Kaczmarek", "da Luz"]),
    st.sampled_from(["Pimenta", "Brandalise", "Mello", "Bortolato", "Silva Filho"]),
)
SENTENCES = [
    "Meu nome é {name} e falta merenda.",
    "{name}, CPF {cpf}, pede ajuda.",
    "A escola humilhou {name} na reunião.",
    "O diretor chamou {first} de lado.",
    "Já disseram: Sr. {last}, desista.",
    "Liguem para {phone} ou escrevam a {email} logo.",
    "Moro na Rua das Acácias, 77, e tenho o RG 7.654.321-0.",
    "Segue RG_{file}.pdf em anexo.",
    "O vereador Carlos Andrade sabe.",
]
CPFS = ["318.274.905-61", "31827490561", "318.274.905/61", "318 274 905 61", "318.274.\n905-61"]
PHONES = ["(44) 99876-5432", "99876 - 5432", "44 9 9876\u20115432", "(44) 99876-\r\n5432", "+55 44 998765432"]


@settings(max_examples=250)
@given(
    st.data(),
    NAMES,
    st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=5),
    st.sampled_from([str, str.upper, str.lower, fold]),
)
def test_filling_in_a_field_never_exposes_one_of_the_petitioners_identifiers(data, parts, sentences, spell):
    name = " ".join(filter(None, parts))
    written = data.draw(st.sampled_from([name, name.replace(" ", "\n", 1), name.replace("s", "z", 1)]))
    own = {
        "name": written,
        "first": parts[0],
        "last": parts[2],
        "file": name.replace(" ", "_"),
        "email": "mv77@exemplo.org",
        "cpf": data.draw(st.sampled_from(CPFS)),
        "phone": data.draw(st.sampled_from(PHONES)),
    }
    text = spell(" ".join(sentences).format(**own))
    identifiers = words_of(" ".join([*own.values(), "Acácias 654 321"]))
    on_record = {
        "name": data.draw(st.sampled_from([name, parts[0], f"{parts[0]} {parts[2]}"])),
        "cpf": "318.274.905-61",
        "contact": data.draw(st.sampled_from(["(44) 99876-5432", "mv77@exemplo.org"])),
    }

    filled, exposed = {}, identifiers
    for field in [None, *data.draw(st.permutations(list(on_record)))]:
        filled |= {field: on_record[field]} if field else {}
        shown = words_of(Petition(text=text, identity=Identity.WITHHELD, **filled).readable_text) & identifiers
        assert shown <= exposed
        exposed = shown
    assert not any(word.isdigit() for word in exposed)


def test_a_passage_is_covered_wherever_it_occurs(make_petition, clerk, client_for):
    petition = make_petition(STORY)
    history.add_note(clerk, petition.pk, "Falei com a MERENDEIRA do\nturno da noite.")
    assert findable("noite")

    withholding.cover(clerk, petition.pk, "merendeira do turno da noite")

    page = client_for(clerk).get(petition.get_absolute_url()).text
    assert "turno da noite" not in page and "vi o desvio da merenda" in page
    assert not findable("noite")
    assert [entry.user for entry in history.events(petition).filter(action=withholding.COVERED)] == [clerk]


def test_covering_confirms_no_guess_at_what_is_covered(make_petition, clerk):
    petition = make_petition("Meu nome é Odete Brandalise e falta merenda.", identity=Identity.ANONYMOUS)
    answers = set()
    for guess in ("Odete", "Olívia", "nome é Odete"):
        with pytest.raises(Refusal) as refusal:
            withholding.cover(clerk, petition.pk, guess)
        answers.add(str(refusal.value))
    assert len(answers) == 1


def test_an_outsider_covers_nothing(make_petition, make_user, other_unit):
    petition = make_petition(STORY)
    with pytest.raises(Http404):
        withholding.cover(make_user(Role.PROSECUTOR, units=[other_unit]), petition.pk, "Formiga")


def test_only_a_prosecutor_uncovers_and_says_why(make_petition, make_user, clerk, prosecutor):
    petition = make_petition(STORY)
    for passage in ("merendeira", "Formiga"):
        withholding.cover(clerk, petition.pk, passage)
    first, _ = withholding.covered_by_hand(Petition.objects.get())

    with pytest.raises(PermissionDenied):
        withholding.uncover(clerk, petition.pk, first.key, "Engano.")
    with pytest.raises(Refusal):
        withholding.uncover(prosecutor, petition.pk, first.key, " ")
    for _ in range(2):  # a retry, which must not take the next passage
        withholding.uncover(prosecutor, petition.pk, first.key, "Há várias.")
    with pytest.raises(Conflict):
        withholding.uncover(make_user(Role.PROSECUTOR), petition.pk, first.key, "Página antiga.")

    assert Petition.objects.get().covered == ["Formiga"] and findable("merendeira")
    entry = history.events(petition).get(action=withholding.UNCOVERED)
    assert (entry.user, entry.note.text) == (prosecutor, "Há várias.")


def test_a_cover_follows_a_correction_of_the_text(make_petition, clerk):
    petition = make_petition(STORY)
    withholding.cover(clerk, petition.pk, "merendeira do turno da noite")

    amend(clerk, petition.pk, petition.revision, text=f"Bom dia. {STORY.replace('do turno', 'do período')}")
    pass_screening(petition)

    shown = Petition.objects.get().readable_text
    assert words_of(shown).isdisjoint({"merendeira", "periodo", "noite"}) and "vi o desvio" in shown
    assert not findable("período")


@pytest.mark.parametrize(
    ("known", "correction"),
    [({}, {"name": "Ana Lima"}), ({"name": "Odete Garrafa"}, {"identity": Identity.ANONYMOUS})],
    ids=["a wrong name is filled in", "the name is taken out"],
)
def test_a_correction_exposes_nothing_in_the_account_or_a_note(
    known, correction, make_petition, clerk, client_for
):
    petition = make_petition("A escola humilhou Odete Prado na reunião.", identity=Identity.WITHHELD, **known)
    history.add_note(clerk, petition.pk, "Falei com Maria Zanetti." if not known else "Avisei a Garrafa.")

    amend(clerk, petition.pk, petition.revision, **correction)

    page = client_for(clerk).get(petition.get_absolute_url()).text
    assert "humilhou" in page and not re.search("Odete|Zanetti|Garrafa", page)


@pytest.mark.once
def test_a_clerk_covers_a_selection_and_a_prosecutor_uncovers_it(make_petition, clerk, prosecutor, page_for):
    petition = make_petition(f"Meu nome é Odete Brandalise. {STORY}", identity=Identity.ANONYMOUS)
    page = page_for(clerk)
    page.goto(petition.get_absolute_url())
    page.locator("article .account").evaluate(
        """account => {
            const at = account.textContent.indexOf("merendeira");
            getSelection().setBaseAndExtent(account.firstChild, at, account.firstChild, at + 10);
        }"""
    )
    page.click("[data-opens=cover]")
    expect(page.locator("#cover-passage")).to_have_value("merendeira")
    page.click("#cover .primary")
    expect(page.locator("article .account")).to_contain_text("Sou a •••••••••• do turno")
    assert page.locator("[data-opens=uncover], [data-opens=reveal]").count() == 0

    page = page_for(prosecutor)
    page.goto(reverse("petition", args=[petition.pk]))
    page.click("[data-opens=uncover]")
    page.fill("#uncover-reason", "Há várias na escola.")
    assert "merendeira" not in page.content() and violations(page) == []
    page.click("#uncover .primary")
    expect(page.locator("article .account")).to_contain_text("Sou a merendeira do turno")

    page.click("[data-opens=reveal]")
    page.fill("#reveal-reason", "Ouvir a testemunha.")
    page.click("#reveal .primary")
    expect(page.locator("#reveal")).to_contain_text("Odete Brandalise")

from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.urls import reverse

from petitions import records
from petitions.records.models import Identity, Petition, SearchEntry
from petitions.records.search import search, stale, tasks
from petitions.records.search.terms import terms_in


@pytest.fixture
def petition(make_petition):
    make_petition("O ônibus escolar não passa mais na estrada.")
    text = "Fiz duas petições sobre os medicamentos e os hospitais não respondem."
    return make_petition(text, name="João Conceição", cpf="52998224725", external_id="MPPR-0046.26.1")


@pytest.mark.parametrize(
    "query",
    [
        "peticao",
        "PETIÇÕES medicamento",
        "hospital",
        "joao conceicao",
        "529.982.247-25",
        "52998224725",
        "MPPR-0046.26.1",
        "mppr-0046.26.1",
        "nº MPPR 46/26-1",
        "mppr0046261",
    ],
)
def test_finds_by_any_spelling_of_words_name_cpf_or_number(petition, query):
    assert list(search(Petition.objects.all(), query)) == [petition]


def test_finds_by_protocol_as_people_type_it(petition):
    year, padded = petition.protocol.split("-")
    for typed in ["{}-{}", "nº {}-{}", "N.º {}/{}", "Protocolo n° {} - {}.", "#{}–{}", "protocolo: {}.{}"]:
        for number in (padded, petition.pk):
            assert list(search(Petition.objects.all(), typed.format(year, number))) == [petition], typed


def test_another_official_number_is_not_found(petition):
    assert not any(search(Petition.objects.all(), typed) for typed in ("MPPR-0046.2.61", "MPPR-0046.26.10"))


PLURALS = """
    mãe/mães lei/leis civil/civis pai/pais país/países rei/reis mão/mãos pão/pães rua/ruas tio/tios útil/úteis
    fuzil/fuzis papel/papéis lençol/lençóis azul/azuis herói/heróis homem/homens mês/meses luz/luzes juiz/juízes
    cidadão/cidadãos mulher/mulheres gari/garis infantil/infantis dor/dores réu/réus
"""


@pytest.mark.parametrize("pair", PLURALS.split())
def test_singular_and_plural_are_one_term(pair):
    assert len(terms_in(pair.replace("/", " "))) == 1


@pytest.mark.parametrize("pair", ["mães mão", "mães mãos", "pai país", "mais mal", "seis sel"])
def test_different_words_are_different_terms(pair):
    assert len(terms_in(pair)) == 2


@pytest.mark.parametrize(
    ("spellings", "other"),
    [
        (["(44) 99876-5432", "44998765432", "+55 44 9 9876 5432", "99876‑5432", "9876-5432"], "99876-5433"),
        (["(41) 3222-1100", "041 32221100", "3222 1100"], "3222-1101"),
        (["Lei 11.340/2006", "lei 11340/06", "Lei 11.340", "lei 11340"], "lei 11.343/2006"),
        (["Resolução 174/2017", "resolucao 174/17"], "Resolução 174/2018"),
        (["318.274.905-61", "318.274.905/61", "31827490561", "318 274 905\n61"], "318.274.905-62"),
    ],
)
def test_a_number_is_found_however_either_side_spells_it(make_petition, spellings, other):
    petitions = {make_petition(f"Consta o seguinte: {spelling}, conforme anexo.") for spelling in spellings}

    for query in spellings:
        assert set(search(Petition.objects.all(), query)) == petitions, query
    assert not search(Petition.objects.all(), other)


def test_a_query_without_accents_finds_both_words_that_it_may_be(make_petition):
    parents, country = make_petition("Meus pais sumiram."), make_petition("Saiu do país.")

    assert set(search(Petition.objects.all(), "pais")) == {parents, country}
    assert list(search(Petition.objects.all(), "pai")) == [parents]


def test_an_upgrade_hides_covered_text_at_once_and_indexes_everything_again(make_petition, monkeypatch):
    plain = make_petition("As mães reclamam.")
    anonymous = make_petition("Sou Zuleica Prado, e as mães reclamam.", identity=Identity.ANONYMOUS)
    for petition, terms in [(plain, "mao reclam"), (anonymous, "sou zuleic prad mao reclam")]:  # as 1.0.0 did
        SearchEntry.objects.filter(petition=petition).update(terms=terms)

    def found(query):
        return set(search(Petition.objects.all(), query))

    (migration,) = Path(records.__file__).parent.glob("migrations/*_reindexing.py")
    import_module(f"petitions.records.migrations.{migration.stem}").start_reindexing(apps, None)
    assert (found("zuleica"), found("reclamam"), found("mãe")) == (set(), {plain}, set())

    monkeypatch.setattr(tasks, "BATCH", 1)
    monkeypatch.setattr(tasks, "TURN_SECONDS", 600)
    tasks.reindex()
    assert (found("zuleica"), found("mãe"), found("mão")) == (set(), {plain, anonymous}, set())
    assert not stale().exists()


@pytest.mark.parametrize("query", ['"', "a OR b*", "' | !x:*", "NEAR(", "%", "😀", "9" * 40])
def test_a_query_is_only_words(petition, query):
    assert list(search(Petition.objects.all(), query)) == []


def test_a_withheld_identity_is_neither_shown_nor_searchable_until_revealed(make_petition, client_for, prosecutor):
    text = "Eu, Zuleica Prado, vi o secretário desviar merenda."
    petition = make_petition(text, name="Zuleica Prado", identity=Identity.WITHHELD)
    client = client_for(prosecutor)

    for url in (petition.get_absolute_url(), reverse("queue"), reverse("petitions")):
        page = client.get(url).text
        assert "desviar merenda" in page
        assert "Zuleica" not in page
    assert "Zuleica" not in client.get(reverse("correct", args=[petition.pk])).text
    assert not search(Petition.objects.all(), "zuleica")

    reveal = reverse("reveal", args=[petition.pk])
    assert "Zuleica" not in client.post(reveal, {"reason": ""}).text
    assert "Zuleica" in client.post(reveal, {"reason": "Ouvir a testemunha."}).text
    assert "Ouvir a testemunha." in client.get(petition.get_absolute_url()).text


def test_a_withheld_identity_is_covered_even_if_only_the_account_gives_it(make_petition):
    petition = make_petition("Meu nome é Zuleica Prado e denuncio a licitação.", identity=Identity.WITHHELD)

    assert petition.readable_text == "Meu nome é ••••••••••••• e denuncio a licitação."
    assert not search(Petition.objects.all(), "Zuleica").exists()

import pytest
from django.urls import reverse

from petitions.records.models import Identity, Petition
from petitions.records.search import search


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
    ],
)
def test_finds_by_any_spelling_of_words_name_cpf_or_number(petition, query):
    assert list(search(Petition.objects.all(), query)) == [petition]


def test_finds_by_protocol(petition):
    assert list(search(Petition.objects.all(), petition.protocol)) == [petition]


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

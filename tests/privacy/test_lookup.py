import pytest
from django.urls import reverse

from petitions.office.models import AuditEntry
from petitions.records.search import similarity

CPF = "529.982.247-25"


@pytest.fixture
def look_up(client_for, clerk):
    client = client_for(clerk)
    return lambda query: client.get(reverse("lookup"), {"q": query}).context["found"]


def test_a_number_of_another_year_is_not_this_petition(make_petition, look_up):
    petition = make_petition()

    assert look_up(petition.protocol.replace("-", "/")) == [petition]
    assert look_up(f"2019-{petition.pk:06d}") == look_up(f"0000{petition.pk:07d}") == []


@pytest.mark.parametrize("query", [CPF, "529 982 247 25", "ANA PRADO"])
def test_all_of_a_persons_petitions_are_found(query, make_petition, look_up):
    petitions = [make_petition(name="Ana Prado", cpf=CPF) for _ in range(5)]

    assert look_up(query) == petitions[::-1]


def test_a_returning_person_is_known_by_name_unless_the_cpf_differs(make_petition, client_for, clerk):
    without_cpf, namesake = make_petition(name="Ana Prado"), make_petition(name="Ana Prado", cpf="111.444.777-35")

    for _ in range(2):
        page = client_for(clerk).post(reverse("intake_warnings"), {"name": "Ana Prado", "cpf": CPF}).text

    assert [petition.protocol in page for petition in (without_cpf, namesake)] == [True, False]
    assert AuditEntry.objects.get(action="read.located").petition_id == without_cpf.pk


@pytest.mark.parametrize(("stored", "typed"), [("Paula", "Paulo"), ("Francisca", "Francisco"), ("Mário", "Maria")])
def test_a_similar_name_is_another_person(stored, typed, make_petition, look_up, client_for, clerk):
    petition = make_petition(name=f"{stored} de Souza")

    assert look_up(f"{typed} Souza") == []
    assert look_up(f"{stored} Souza") == [petition]
    page = client_for(clerk).post(reverse("intake_warnings"), {"name": f"{typed} de Souza", "cpf": CPF}).text
    assert petition.protocol not in page


def test_a_different_cpf_is_another_person_even_if_it_is_mistyped(make_petition, client_for, clerk):
    petition = make_petition(name="Ana Prado", cpf=CPF)

    page = client_for(clerk).post(reverse("intake_warnings"), {"name": "Ana Prado", "cpf": "111.444.777-00"}).text
    assert petition.protocol not in page


def test_the_card_shows_the_name_only_to_someone_who_typed_it(make_petition, client_for, clerk):
    petition = make_petition(name="Ana Conceição", cpf=CPF)

    pages = [client_for(clerk).get(reverse("lookup"), {"q": q}).text for q in ("ana conceicao", petition.protocol)]
    assert ["Ana Conceição" in page for page in pages] == [True, False]


def test_a_person_is_found_behind_any_number_of_petitions_that_name_them(make_petition, look_up, monkeypatch):
    monkeypatch.setattr(similarity, "CANDIDATES", 1)
    own = make_petition(name="Ana Prado")
    make_petition("Venho denunciar Ana Prado.", name="Rui Dias")

    assert look_up("Ana Prado") == [own]


def test_an_official_number_needs_no_digits(make_petition, look_up):
    petition = make_petition(external_id="PROC-ABC")
    assert look_up("PROC-ABC") == [petition]

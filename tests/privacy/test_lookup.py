import pytest
from django.urls import reverse

from petitions.office.models import AuditEntry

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

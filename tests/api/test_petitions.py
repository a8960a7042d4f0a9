import pytest

from petitions.office.models import AuditEntry, Role
from petitions.records.models import Identity, Petition
from petitions.suggestions.serving import serve
from tests.conftest import ACCOUNT

NEW = {"text": ACCOUNT, "channel": "ombudsman", "external_id": "OUV-001"}


def everything_about(api, petition):
    paths = [f"petitions/{petition.pk}/", "petitions/", "petitions/?q=remedio", "petitions/changes/"]
    return [api.get(path) for path in paths]


def test_registering_is_idempotent_by_external_id(api):
    first, again = api.post("petitions/", NEW), api.post("petitions/", NEW)
    other_text = api.post("petitions/", NEW | {"text": "Outra história."})

    assert [answer.status_code for answer in (first, again, other_text)] == [201, 200, 409]
    assert first.json() == again.json()
    assert api.get("petitions/?q=OUV-001").json()["results"][0]["protocol"] == Petition.objects.get().protocol


def test_the_text_is_kept_as_it_came_and_screened(api, prosecutor):
    text = "  Meu marido disse que vai me matar 😟\r\n"
    answer = api.post("petitions/", NEW | {"text": text, "priorities": ["over_80"], "clerk_area": "DOM"}).json()

    assert answer["urgent"] and answer["secret"]
    assert api.get(f"petitions/{answer['id']}/").json()["text"] == text
    assert [alert.user for alert in Petition.objects.get().alerts.all()] == [prosecutor]


@pytest.mark.parametrize(
    "mistake",
    [
        {"text": ""},
        {"text": "12345"},
        {"text": "a" * 100_001},
        {"name": "nul\x00"},
        {"cpf": "111.111.111-11"},
        {"clerk_area": "XYZ"},
        {"unit": 10**30},
        {"received": "0001-01-02T00:00:00Z"},
        {"sigiloso": True},
    ],
    ids=lambda mistake: next(iter(mistake)),
)
def test_a_wrong_field_is_named(api, mistake):
    answer = api.post("petitions/", NEW | mistake)
    assert (answer.status_code, answer.json()["fields"].keys()) == (400, mistake.keys())
    assert not Petition.objects.exists()


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b"{", "parse_error"),
        (b"\xff\xfe", "parse_error"),
        (b"[" * 100_000, "parse_error"),
        (b"[]", "invalid"),
        (b'{"text": "a\\ud800", "channel": "\\ud800"}', "parse_error"),
        (b" " * 30_000_000, "too_large"),
    ],
    ids=range(6),
)
def test_a_wrong_body_gets_an_error_in_json(api, body, code):
    assert api.generic("POST", "petitions/", body, "application/json").json()["code"] == code


def test_wrong_addresses_and_methods_get_errors_in_json(api):
    assert api.post("petitions", NEW).json()["code"] == "not_found"
    assert api.delete("petitions/1/").json()["code"] == "method_not_allowed"


def test_petitions_are_registered_only_in_own_units(api, other_unit):
    assert api.post("petitions/", NEW | {"unit": other_unit.pk}).status_code == 422


def test_search_filters_and_pages(api, make_petition):
    ids = [make_petition().pk for _ in range(3)]
    make_petition("Há lixo acumulado na praça.")

    first = api.get("petitions/?q=remedios&state=waiting&limit=2").json()
    second = api.get(first["next"]).json()

    assert [found["id"] for found in first["results"] + second["results"]] == ids[::-1]
    assert second["next"] is None
    assert api.get("petitions/?state=nenhum").status_code == 400


@pytest.mark.parametrize(
    "path",
    [
        "petitions/?cursor=cD1hYmM=",  # a position that is not a number
        "petitions/?cursor=%ff",
        "petitions/?area=%00",
        "petitions/?q=%00",
        f"petitions/?unit={10**30}",
        f"petitions/{10**30}/",
        "petitions/changes/?cursor=-1",
        "petitions/changes/?since=9999-12-31T23:59:59",
        "petitions/changes/?since=0001-01-01T00:00:00%2B10:00",
    ],
)
def test_a_wrong_query_is_refused(api, path):
    assert api.get(path).status_code in (400, 404)


def test_every_read_is_audited(api, make_petition):
    petition = make_petition()
    answers = everything_about(api, petition)
    reads = AuditEntry.objects.filter(user=api.account, petition_id=petition.pk, action__startswith="read.")
    assert reads.count() == len(answers)


def test_nothing_out_of_scope_shows(api, api_for, make_petition, other_unit):
    petition = make_petition(secret=True, external_id="OUV-001")
    assert all(ACCOUNT in answer.text for answer in everything_about(api, petition))

    for outsider in (api_for(Role.CLERK), api_for(Role.PROSECUTOR, units=[other_unit])):
        single, *lists = everything_about(outsider, petition)
        assert single.json() == outsider.get("petitions/999999/").json()
        assert not any(answer.json()["results"] or answer.json().get("gone") for answer in lists)
        assert petition.protocol not in outsider.post("petitions/", NEW).text


def test_a_withheld_identity_is_neither_shown_nor_searchable(api, make_petition):
    person = {"name": "Genoveva Tavares", "cpf": "529.982.247-25", "contact": "geno@casa.example"}
    petition = make_petition(f"Sou {', '.join(person.values())}. {ACCOUNT}", identity=Identity.WITHHELD, **person)

    for answer in everything_about(api, petition):
        assert ACCOUNT in answer.text
        assert not any(value in answer.text for value in person.values())
    assert api.get("petitions/?q=Genoveva").json()["results"] == []


@pytest.mark.parametrize("own", [False, True])
def test_a_blind_petition_gives_no_hint(api, make_petition, give_suggestion, own):
    petition = make_petition(blind=True, clerk_area_id="ELD", by=api.account if own else None)
    give_suggestion(petition)

    for answer in everything_about(api, petition):
        assert '"blind":true' in answer.text
        assert "HEA" not in answer.text and "ELD" not in answer.text
    assert api.get("petitions/?area=HEA").json()["results"] == []


def test_the_suggestion_shows_while_it_holds(api, make_petition, give_suggestion):
    petition = make_petition()
    give_suggestion(petition, ["CON"])
    newest = give_suggestion(petition)

    def shown():
        return api.get(f"petitions/{petition.pk}/").json()["suggestion"]

    assert shown() == {"id": newest.pk, "model": newest.version_id} | newest.prediction
    serve(newest.version, enabled=False)
    assert shown() is None
    serve(newest.version)
    petition.change(text="Outro texto.")
    assert shown() is None

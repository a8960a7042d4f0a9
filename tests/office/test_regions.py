"""Rosters by region: who is called, and the two spreadsheets."""

from datetime import datetime, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from petitions.administration.places import rename_comarca
from petitions.office import readiness, roster
from petitions.office.models import AuditEntry, Municipality, Region, Role, Shift, Unit, User
from petitions.records.models import Exclusion
from petitions.screening import alerts

DAY = timedelta(days=1)
HEADER = "Região;Promotor;Início;Fim;Ordem\n"


@pytest.fixture
def regions(places):
    Municipality.objects.create(name="Lapa", comarca="Lapa")
    return [
        Region.objects.create(name=n, comarcas=[c]) for n, c in [("Noroeste", "Maringá"), ("Norte", "Londrina")]
    ]


@pytest.fixture
def put_on_duty(make_user):
    def put(username, region=None, rank=1):
        user, now = (
            make_user(Role.PROSECUTOR, units=[], username=username, phone=f"tel-{username}"),
            timezone.now(),
        )
        Shift.objects.create(region=region, user=user, rank=rank, starts=now - DAY, ends=now + DAY)
        return user

    return put


@pytest.fixture
def load(client_for, manager, read_in_process, time_machine):
    time_machine.move_to(datetime(2027, 3, 10, 12, tzinfo=timezone.get_default_timezone()))
    client = client_for(manager)

    def send(kind, content=None):
        data = client.get(reverse(f"{kind}_template")).getvalue() if content is None else content.encode("cp1252")
        return client.post(reverse(f"{kind}_sheet"), {"file": SimpleUploadedFile("x", data)}, follow=True).text

    return send


@pytest.fixture
def people(make_user):
    return [
        make_user(Role.PROSECUTOR, username=name.split()[0].lower(), name=name) for name in ("Ana Luz", "Bia Sá")
    ]


def told(petition):
    return {alert.user.username for alert in petition.alerts.filter(pending=True)}


def shifts():
    def hour(moment):
        return f"{timezone.localtime(moment):%d %H:%M}"

    return [
        (str(s.region or ""), s.user.username, hour(s.starts), hour(s.ends), s.rank) for s in Shift.objects.all()
    ]


@pytest.mark.parametrize(
    ("municipality", "desk", "called"),
    [
        ("Paiçandu", "Londrina", "noroeste"),
        ("londrina/PR", "Maringá", "norte"),
        ("", "Londrina", "norte"),
        ("Lapa", "Londrina", "norte"),
        ("Lapa", "", "geral"),
    ],
)
def test_the_alert_goes_to_the_region_of_the_facts_or_else_the_desks(
    regions, put_on_duty, make_petition, municipality, desk, called
):
    for username, region in [("geral", None), ("noroeste", regions[0]), ("norte", regions[1])]:
        put_on_duty(username, region)
    Unit.objects.update(municipality=desk)
    petition = make_petition(urgent=True, municipality=municipality)
    assert told(petition) == {called}
    assert petition.alerts.get().gives_access


def test_an_alert_climbs_its_region_then_the_office_and_skips_other_regions(
    regions, put_on_duty, make_petition, manager, time_machine
):
    for who in [("geral",), ("norte", regions[1]), ("segundo", regions[0], 2), ("primeiro", regions[0])]:
        put_on_duty(*who)
    petition, order = make_petition(urgent=True, municipality="Maringá"), []
    for _ in range(5):
        order += told(petition) - set(order)
        time_machine.move_to(timezone.now() + timedelta(minutes=16))
        alerts.escalate_alerts()
    assert order == ["primeiro", "segundo", "geral", manager.username]


def test_a_region_with_nobody_borrows_another_and_the_administrator_is_warned(regions, put_on_duty, make_petition):
    put_on_duty("norte", regions[1])
    assert told(make_petition(urgent=True, municipality="Maringá")) == {"norte"}
    assert [each.text[-9:] for each in readiness.warnings() if each.url_name == "roster"] == ["Noroeste."]
    assert roster.uncovered(regions[0])[0][0] <= timezone.now() < roster.uncovered(regions[1])[0][0]


def test_nobody_who_is_kept_from_a_petition_is_ever_called(
    regions, put_on_duty, make_petition, make_user, prosecutor, manager, time_machine
):
    local, other_manager = put_on_duty("local", regions[0]), make_user(Role.MANAGER)
    put_on_duty("norte", regions[1])
    petition = make_petition(municipality="Maringá")
    for person in (local, prosecutor, manager):
        Exclusion.objects.create(petition=petition, user=person, origin=petition.unit)
    petition.change(urgent=True)
    alerts.open_alert(petition)
    assert told(petition) == {"norte"}
    time_machine.move_to(timezone.now() + timedelta(minutes=16))
    alerts.escalate_alerts()
    assert told(petition) == {"norte", other_manager.username}


def test_the_clerk_is_told_to_call_the_region_of_the_facts(regions, put_on_duty, make_petition, clerk, client_for):
    put_on_duty("noroeste", regions[0])
    put_on_duty("norte", regions[1])
    petition, client = make_petition(urgent=True, municipality="Londrina"), client_for(clerk)
    for page in (
        client.get(reverse("to_call"), {"municipality": "Londrina"}),
        client.get(petition.get_absolute_url()),
    ):
        assert "tel-norte" in page.text and "tel-noroeste" not in page.text


def test_a_comarca_is_in_one_region_and_keeps_it_when_renamed(regions, submit, administrator):
    submit("region_add", name="Leste", comarcas=["Lapa", "Londrina"])
    assert "Já existe" in submit("region_add", name="LESTE")
    rename_comarca(administrator, "Lapa", "Vale")
    assert dict(Region.objects.values_list("name", "comarcas")) == {
        "Leste": ["Londrina", "Vale"],
        "Noroeste": ["Maringá"],
        "Norte": [],
    }


def test_regions_are_loaded_from_a_sheet(regions, load):
    assert "Linha 3" in load("regions", "Comarca;Regional\nLapa;Leste\nLapa/PR;Oeste\n")
    load("regions", "Comarca;Regional\nlapa;Leste\nMARINGA;leste\nLondrina;\n")
    assert {region.name: region.comarcas for region in Region.objects.all() if region.comarcas} == {
        "Leste": ["Lapa", "Maringá"]
    }


def test_a_roster_is_loaded_as_people_write_it(regions, people, load):
    page = load(
        "roster",
        "Escala de março\n\n" + HEADER + "noroeste;Dra. Ana Luz;01/03/2027;07/03/2027;\n"
        "NOROESTE;Dra. Ana Luz;08/03/2027;14/03/2027;\n;bia@mp.example;12/03/27 19h;15/03/2027 08:00;2º\n",
    )
    assert "já terminaram" in page and "dia inteiro" in page
    assert shifts() == [("Noroeste", "ana", "08 00:00", "15 00:00", 1), ("", "bia", "12 19:00", "15 08:00", 2)]


def test_a_row_replaces_the_same_region_and_order_for_its_hours_from_now_on(regions, people, load):
    load(
        "roster",
        HEADER + "".join(f"{r};ana;08/03/2027;21/03/2027;{n}\n" for r, n in [("Norte", 1), ("Norte", 2), ("", 1)]),
    )
    load("roster", HEADER + "Norte;bia;09/03/2027;10/03/2027;1\nNorte;bia;15/03/2027;15/03/2027;1\n")
    own = [shift[1:4] for shift in shifts() if shift[::4] == ("Norte", 1)]
    assert own == [
        ("ana", "08 00:00", "10 12:00"),
        ("bia", "09 00:00", "11 00:00"),
        ("ana", "11 00:00", "15 00:00"),
        ("bia", "15 00:00", "16 00:00"),
        ("ana", "16 00:00", "22 00:00"),
    ]
    assert len(shifts()) == 7


@pytest.mark.parametrize("kind", ["regions", "roster"])
def test_the_template_loads_back_and_changes_nothing(regions, people, load, kind):
    load("roster", HEADER + "Norte;ana;08/03/2027;14/03/2027;1\n;bia;12/03/2027 19:00;15/03/2027 08:00;2\n")
    User.objects.filter(username="bia").update(name="Ana Luz")
    before = AuditEntry.objects.count(), shifts()
    assert "linhas carregadas" in load(kind)
    assert (AuditEntry.objects.count(), shifts()) == before


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("Sul;ana;11/03/2027;12/03/2027;1", "Sul"),
        ("Norte;Caio;11/03/2027;12/03/2027;1", "Caio"),
        ("Norte;Bia Sá;11/03/2027;12/03/2027;1", "nome de usuário"),
        ("Norte;manager1;11/03/2027;12/03/2027;1", "ativo"),
        ("Norte;ana;03/13/2027;14/03/2027;1", "03/13/2027"),
        ("Norte;ana;14/03/2027;11/03/2027;1", "terminar depois"),
        ("Norte;ana;11/03/2027;12/03/2072;1", "Confira o ano"),
        ("Norte;ana;11/03/2027;12/03/2027;titular", "titular"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_loaded(manager, regions, people, make_user, load, row, problem):
    make_user(Role.PROSECUTOR, name="Bia Sá")
    page = load("roster", f"{HEADER}Norte;ana;20/03/2027;21/03/2027;1\n{row}\n")
    assert problem in page[page.index("Linha 3") :].split("</li>")[0]
    assert shifts() == []


def test_an_office_with_regions_must_say_whose_roster_it_is(regions, people, load):
    assert "“Região”" in load("roster", "Promotor;Início;Fim\nana;11/03/2027;12/03/2027\n")

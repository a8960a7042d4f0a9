import csv
import random
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, timedelta

import pytest
import time_machine
from django.utils import timezone

from petitions.office.models import Role
from petitions.records.models import Channel, Petition, Source, State
from petitions.reports import secret_groups
from petitions.reports.measures import MEASURES
from petitions.reports.reports import report
from petitions.reports.selection import Selection

SECRET = "Sigilosos, sem detalhamento"


@pytest.fixture(autouse=True)
def in_june():
    with time_machine.travel(timezone.make_aware(datetime(2025, 6, 20, 12))):
        yield


@pytest.fixture
def add(unit):
    def make(count, area, month, *, year=2025, day=10, secret=True, **fields):
        received = timezone.make_aware(datetime(year, month, day))
        common = {"text": "Relato.", "unit": unit, "channel": Channel.PHONE, "state": State.VALIDATED}
        fields = common | {"area_id": area, "source": Source.SEEN, "received": received, "secret": secret} | fields
        return Petition.objects.bulk_create(Petition(**fields) for _ in range(count))

    return make


@pytest.fixture
def counts(manager):
    """Each row's first figure, and how many secret petitions are said to be left out."""

    def make(name, by, *, user=manager, **filters):
        selection = Selection(user, filters)
        assert selection.is_valid()
        made = report(selection, MEASURES[name], by)
        return {row.label: row.tally["all"] for row in made.rows if row.tally["all"]}, made.left_out

    return make


@pytest.fixture
def office_with_secrets(add):
    """30 ordinary petitions, and 12 secret ones this year: 8 of domestic violence, and 4 of three rarer areas."""
    for month in (3, 4, 5):
        add(10, "HEA", month, secret=False)
    add(4, "DOM", 3), add(1, "DOM", 4, comarca="Lapa"), add(3, "DOM", 5)
    add(2, "CHI", 3), add(1, "CRI", 4), add(1, "HEA", 5)
    add(5, "DOM", 2, year=2023)


def test_totals_are_true_and_domestic_violence_has_its_row(office_with_secrets, counts, prosecutor):
    assert counts("demand", "area") == ({"Saúde": 30, "Violência Doméstica": 8, SECRET: 4}, 0)
    assert counts("demand", "channel") == ({"Telefone": 30, SECRET: 12}, 0)
    assert counts("demand", "period") == ({"mar/2025": 14, "abr/2025": 10, "mai/2025": 10, SECRET: 8}, 0)
    assert counts("demand", "period", since="2023-01-01", until="2024-12-31") == ({"fev/2023": 5}, 0)
    assert counts("demand", "comarca", user=prosecutor) == ({"Lapa": 1, "Sem comarca": 41}, 0)


def test_a_filter_takes_a_group_whole_or_says_that_it_is_left_out(office_with_secrets, counts):
    assert counts("demand", "comarca", area="DOM") == ({SECRET: 8}, 4)
    assert counts("demand", "area", comarca="Lapa") == ({}, 12)
    assert counts("demand", "area", since="2025-04-01", until="2025-04-30") == ({"Saúde": 10}, 8)
    assert counts("demand", "area", since="2025-03-11") == ({"Saúde": 20, "Violência Doméstica": 4}, 8)


def test_one_case_is_not_the_total_less_the_other_rows(add, counts):
    add(5, "DOM", 3), add(2, "DOM", 4), add(1, "CHI", 4)
    assert counts("demand", "area") == ({"Violência Doméstica": 5, SECRET: 3}, 0)


def test_the_backlog_shows_the_gravest_cases(add, other_unit, manager, client_for):
    late = {"state": State.WAITING, "due": date(2025, 5, 1)}
    add(2, "HEA", 3, secret=False, **late)
    add(1, None, 4, unit=other_unit, urgent=True, escalate_at=timezone.now(), **late)

    page = client_for(manager).get("/estatisticas/")
    assert [cell["value"] for cell in page.context["backlog"].totals()] == [3, 0, 3, 1]
    assert [row.label for row in page.context["backlog"].report.rows][1:] == [SECRET]


def test_nothing_but_its_existence_shows_of_a_lone_secret_petition(add, counts, unit, other_unit, make_user):
    outsider = make_user(Role.PROSECUTOR, units=[])
    add(1, "HEA", 1, secret=False), add(1, "HEA", 6, secret=False)
    filters = [{}, {"area": "DOM"}, {"unit": unit.pk}, {"until": "2025-03-31"}, {"comarca": "Lapa"}]

    def seen_with(*arguments, **fields):
        (petition,) = add(1, *arguments, state=State.WAITING, **fields)
        splits = [("demand", "area"), ("demand", "period"), ("backlog", "unit")]
        seen = [counts(name, by, user=outsider, **chosen) for name, by in splits for chosen in filters]
        petition.delete()
        return seen

    assert seen_with("DOM", 3, comarca="Lapa") == seen_with("CHI", 9, year=2024, unit=other_unit)


@pytest.mark.parametrize("seed", range(5))
def test_no_difference_between_filters_is_less_than_a_group(add, manager, seed):
    """Each secret petition is given a delay of its own, which tells a test exactly which ones a report counts."""
    draw, cases = random.Random(seed), 25
    for hours in range(1, cases + 1):
        area, month, day = draw.choice(["DOM", "DOM", "DOM", "CHI", "CRI", None]), *divmod(draw.randrange(150), 28)
        (petition,) = add(1, area, month + 1, year=draw.choice([2024, 2025, 2025]), day=day + 1)
        petition.change(validated_at=petition.received + timedelta(hours=hours))
    measure = replace(MEASURES["validation"], secret_by="area")

    figures = []
    for _ in range(12):
        since, until = sorted(date(2024, 1, 1) + timedelta(days=draw.randrange(600)) for _ in range(2))
        filters = {"since": since, "until": until, "area": "DOM", "channel": Channel.PHONE}
        selection = Selection(manager, {name: value for name, value in filters.items() if draw.random() < 0.4})
        assert selection.is_valid()
        figures += [row.tally for row in report(selection, measure, draw.choice(["period", "area"])).rows]

    counted_alike = Counter(tuple(case in figure for figure in figures) for case in range(1, cases + 1))
    assert len(counted_alike) > 2 and min(counted_alike.values()) >= secret_groups.MIN_SIZE


def test_the_page_and_its_export_say_what_is_left_out(office_with_secrets, manager, client_for):
    client, query = client_for(manager), {"report": "demand", "by": "area", "channel": Channel.PHONE}
    assert "Até 12 atendimentos sigilosos" in client.get("/estatisticas/", query).text
    exported = client.get("/estatisticas/exportar/", query | {"format": "csv"}).getvalue().decode()
    assert list(csv.reader(exported.splitlines(), delimiter=";"))[-1][:2] == [
        "Sigilosos não contados, no máximo",
        "12",
    ]

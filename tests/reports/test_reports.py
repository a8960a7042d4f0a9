from datetime import date, datetime, timedelta
from importlib import import_module

import pytest
import time_machine
from django.apps import apps
from django.utils import timezone

from petitions.inbox import receiving
from petitions.office.models import Area, Role, Unit
from petitions.records.models import Channel, Outcome, Petition, Source, State
from petitions.reports.dimensions import split_period
from petitions.reports.measures import MEASURES
from petitions.reports.reports import report
from petitions.reports.selection import Selection
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.review.models import Decision
from petitions.routing.models import Forwarding, Rule


@pytest.fixture
def add(unit):
    def make(**fields):
        return Petition.objects.create(**{"text": "Relato.", "unit": unit, "channel": Channel.PHONE} | fields)

    return make


@pytest.fixture
def table(manager):
    def make(name, by, *, user=manager, **filters):
        selection, measure = Selection(user, filters), MEASURES[name]
        assert selection.is_valid()
        made = report(selection, measure, by)
        tallies = {row.label: row.tally for row in made.rows} | {"Total": made.total}
        return {label: [column.value(tally) for column in measure.columns] for label, tally in tallies.items()}

    return make


def local(*parts):
    return timezone.make_aware(datetime(*parts))


def test_demand_counts_validated_and_merely_suggested_apart(add, table):
    add(area_id="HEA", source=Source.SEEN, suggested_area_id="FAM")
    add(area_id="HEA", source=Source.IMPORTED_REVIEWED)
    add(area_id="HEA", source=Source.IMPORTED)
    add(area_id="HEA", source=Source.AUTOMATIC)
    add(suggested_area_id="FAM")
    add(outcome=Outcome.NOT_OURS, source=Source.SEEN, suggested_area_id="FAM")
    add(clerk_area_id="FAM")

    assert table("demand", "area") == {
        "Saúde": [4, 2, 2, 0],
        "Família": [1, 0, 1, 0],
        "Sem área": [2, 1, 0, 1],
        "Total": [7, 3, 3, 1],
    }


def test_a_month_begins_and_ends_in_the_offices_time_zone_and_an_empty_one_is_shown(add, table):
    for moment in (
        local(2025, 1, 1),
        local(2025, 1, 31, 23, 59, 59, 999_999),
        local(2025, 2, 1),
        local(2025, 4, 2),
    ):
        add(received=moment)

    totals = {label: row[0] for label, row in table("demand", "period").items()}
    assert totals == {"jan/2025": 2, "fev/2025": 1, "mar/2025": 0, "abr/2025": 1, "Total": 4}


def test_the_default_is_the_newest_twelve_months_and_the_backlog_has_no_limit(add, table):
    for moment in (local(2019, 6, 30), local(2019, 7, 1), local(2020, 6, 10)):
        add(received=moment)

    assert table("demand", "channel")["Total"][0] == 2
    assert table("demand", "channel", since="0001-01-01", until="9999-12-31")["Total"][0] == 3
    assert table("backlog", "channel")["Total"][0] == 3


@pytest.mark.parametrize(
    "filters", [{"since": "2030-01-01"}, {"until": "0001-01-01"}, {"since": "2025-03-09", "until": "2025-03-01"}]
)
@pytest.mark.parametrize("by", ["period", "area"])
def test_a_period_with_nothing_in_it_counts_nothing(add, table, filters, by):
    add(received=local(2025, 3, 5))
    assert table("demand", by, **filters)["Total"] == [0, 0, 0, 0]


def test_a_date_in_the_future_does_not_move_the_default_period(add, table):
    add(), add(), add(received=local(2062, 3, 5))

    assert table("demand", "channel")["Total"][0] == table("demand", "period")["Total"][0] == 2
    assert table("demand", "channel", until="2062-12-31")["Total"][0] == 1
    assert table("backlog", "period")["Total"][0] == 3


def test_a_mistyped_year_makes_one_row_and_not_hundreds():
    _, years = split_period(date(1027, 3, 1), date(2027, 1, 4))
    assert len(years) == 40
    assert (years[0].first, years[0].label, years[-1].last) == (date(1027, 3, 1), "1027–1988", date(2027, 1, 4))


def test_merged_areas_count_as_one_and_a_move_between_them_is_no_correction(add, table):
    Area.objects.filter(pk="URB").update(retired=True, merged_into="ENV")
    add(clerk_area_id="URB", area_id="ENV", source=Source.SEEN)
    corrected_on_receipt = add(clerk_area_id="CON", area_id="URB", source=Source.RECEIVER)
    Decision.objects.create(petition=corrected_on_receipt, revision=0, source=Source.BLIND, area_id="HEA")

    assert table("demand", "area")["Meio Ambiente"][0] == 2
    assert table("corrections", "area")["Meio Ambiente"] == [2, 1, 0.5, 1, 1.0]


def test_corrections_need_both_a_clerks_area_and_a_prosecutors(add, table):
    add(clerk_area_id="FAM", area_id="CHI", source=Source.RECEIVER)
    for _ in range(3):
        add(clerk_area_id="CHI", area_id="CHI", source=Source.SEEN)
    add(area_id="CHI", source=Source.SEEN)
    add(clerk_area_id="FAM", area_id="CHI", source=Source.AUTOMATIC)
    add(clerk_area_id="FAM", suggested_area_id="CHI")

    assert table("corrections", "channel")["Total"] == [4, 1, 0.25, 0, None]


def test_the_backlog_counts_what_is_open_and_overdue_by_unit(add, table, unit, other_unit):
    today = timezone.localdate()
    add(due=today)
    add(due=today - timedelta(days=1), state=State.FORWARDED, destination=other_unit)
    add(due=today - timedelta(days=1), state=State.RECEIVED)
    add(due=today, unit=other_unit, urgent=True, escalate_at=timezone.now())

    assert table("backlog", "unit") == {
        unit.name: [2, 1, 1, 0],
        other_unit.name: [1, 0, 0, 1],
        "Total": [3, 1, 1, 1],
    }
    assert table("backlog", "destination")[other_unit.name] == [1, 1, 1, 0]


def test_times_are_medians_and_ninetieth_percentiles_in_whole_hours(add, table, unit):
    start = local(2025, 3, 5, 9, 0, 0, 123_456)
    for hours in (0.1, 1, 2, 3, 5, 5.01, 7, 8, 9, 2000):
        add(received=start, validated_at=start + timedelta(hours=hours))
    ended = start + timedelta(hours=30, seconds=1)
    Forwarding.objects.create(
        petition=add(received=start, acknowledged_at=ended),
        origin=unit,
        destination=unit,
        status="received",
        ended=ended,
    )

    assert table("validation", "period")["Total"] == [10, 5.5, 9]
    assert table("receipt", "unit")["Total"] == [1, 31, 31]


@pytest.fixture
def small_office(make_petition, make_user, prosecutor, unit, other_unit):
    """Nine petitions arrive at the desk. Each is decided as Saúde 5 hours later, and sent to the health unit.

    At hour 10 it takes five, one of them as Educação, and returns two, one of them as Educação. One is recalled,
    and one stays unanswered. At hour 14 it passes two of the five to a third unit, which takes one at hour 20. At
    hour 30 the desk decides a returned petition again, and keeps it.
    """
    third = Unit.objects.create(name="3ª Promotoria de Justiça")
    Rule.objects.create(area_id="HEA", unit=other_unit)
    receiver, last = (make_user(Role.PROSECUTOR, units=[each]) for each in (other_unit, third))
    health, education = (Area.objects.get(pk=code) for code in ("HEA", "EDU"))
    start = timezone.now() - timedelta(days=2)

    def at(hour):
        return time_machine.travel(start + timedelta(hours=hour), tick=False)

    ids = [make_petition(received=start, clerk_area_id="HEA").pk for _ in range(9)]
    with at(5):
        decided = [decisions.decide(prosecutor, pk, 0, Choice(health)) for pk in ids]
    with at(10):
        for pk, area in zip(ids, [None, None, None, None, education], strict=False):
            receiving.acknowledge(receiver, pk, area)
        receiving.return_to_sender(receiver, ids[5], "Não é nosso.")
        receiving.return_to_sender(receiver, ids[6], "É de educação.", education)
        decisions.undo(prosecutor, ids[7], decided[7].pk)
    with at(14):
        for pk in ids[:2]:
            decisions.forward_by_hand(receiver, pk, third, "Já há procedimento.")
    with at(20):
        receiving.acknowledge(last, ids[0])
    with at(30):
        decisions.decide(prosecutor, ids[6], Petition.objects.get(pk=ids[6]).revision, Choice(education))
    return unit, other_unit, third


def test_a_small_office_worked_out_by_hand(small_office, table):
    desk, health, third = small_office

    assert table("returns", "unit") == {desk.name: [7, 2, 2 / 7], health.name: [1, 0, 0], "Total": [8, 2, 0.25]}
    assert table("returns", "area") == {"Saúde": [8, 2, 0.25], "Total": [8, 2, 0.25]}
    assert table("returns", "destination")[health.name] == [7, 2, 2 / 7]
    assert table("returns", "period", unit=desk.pk, area="HEA")["Total"] == [7, 2, 2 / 7]
    assert table("returns", "area", unit=third.pk) == {"Total": [0, 0, None]}

    assert table("receipt", "unit") == {health.name: [5, 10, 10], third.name: [1, 20, 20], "Total": [6, 10, 20]}
    assert table("validation", "unit") == {desk.name: [8, 5, 5], "Total": [8, 5, 5]}
    assert table("validation", "area", unit=health.pk) == {"Total": [0, None, None]}
    assert table("corrections", "channel", unit=desk.pk)["Total"] == [8, 2, 0.25, 0, None]
    assert table("backlog", "unit") == {desk.name: [3, 1, 0, 0], health.name: [1, 1, 0, 0], "Total": [4, 2, 0, 0]}


def test_the_upgrade_gives_each_forwarding_the_area_that_it_was_sent_with(small_office, prosecutor):
    returned = Petition.objects.get(area="EDU", returns=1)
    decisions.forward_by_hand(prosecutor, returned.pk, small_office[2], "É de educação.")
    sent = Forwarding.objects.order_by("pk").values_list("area", flat=True)
    assert list(sent.all()) == ["HEA"] * 11 + ["EDU"]

    Forwarding.objects.update(area=None)
    import_module("petitions.routing.migrations.0003_forwarding_area").fill_in_areas(apps, None)

    assert list(sent.all()) == ["HEA"] * 11 + ["EDU"]


def test_the_median_of_an_even_number_is_halfway(add, table, manager, client_for):
    start = local(2025, 3, 5)
    for hours in (5, 14):
        add(received=start, validated_at=start + timedelta(hours=hours))

    assert table("validation", "channel")["Total"] == [2, 9.5, 14]
    assert "9,5 h" in client_for(manager).get("/estatisticas/?report=validation").text


def test_a_blind_petition_is_under_no_area(make_petition, give_suggestion, table, prosecutor):
    give_suggestion(make_petition(blind=True, clerk_area_id="HEA"))

    for name in MEASURES:
        assert set(table(name, "area", user=prosecutor)) <= {"Sem área", "Total"}
        assert not table(name, "channel", user=prosecutor, area="HEA")["Total"][0]

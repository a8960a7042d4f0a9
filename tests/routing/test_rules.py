from collections import Counter

import pytest

from petitions.administration import areas
from petitions.office.models import AuditEntry, Role, Unit
from petitions.records.models import State
from petitions.review import decisions
from petitions.routing import coverage
from petitions.routing.models import Rule
from petitions.routing.rules import RuleBook, routes_for


@pytest.mark.parametrize(
    ("municipality", "area", "destination", "why"),
    [
        ("Paiçandu", "HEA", "Saúde de Maringá", "regra desta área em Maringá"),
        ("PAICANDU", "HEA", "Saúde de Maringá", "regra desta área em Maringá"),
        ("Maringá", "LAB", "MPT", "regra desta área"),
        ("Maringá", "FAM", "Geral de Maringá", "regra geral de Maringá"),
        ("Londrina", "FAM", "Central", "regra residual"),
        ("Lugar Nenhum", "HEA", "Central", "regra residual"),
    ],
)
def test_the_most_specific_rule_wins(places, rule, make_petition, municipality, area, destination, why):
    rule("Saúde de Maringá", "Maringá", "HEA")
    rule("MPT", area="LAB", outside=True)
    rule("Geral de Maringá", "Maringá")
    rule("Central")
    route = routes_for(make_petition(municipality=municipality), [area])[area]
    assert (route.unit.name, route.why) == (destination, why)


def test_without_a_municipality_the_desks_comarca_is_assumed_and_not_stored(places, rule, unit, make_petition):
    Unit.objects.filter(pk=unit.pk).update(municipality="Londrina")
    londrina = rule("Geral de Londrina", "Londrina")
    petition = make_petition()
    route = routes_for(petition, ["FAM"])["FAM"]
    assert (route.unit, route.why) == (londrina, "regra geral de Londrina, comarca presumida")
    assert (petition.municipality, petition.comarca) == ("", "")


def test_without_rules_a_petition_is_validated_where_it_is(make_petition, decide, unit):
    petition = make_petition()
    decide(petition)
    assert (petition.state, petition.unit, petition.days_left) == (State.VALIDATED, unit, None)
    assert coverage.gaps() == []


def test_a_deactivated_unit_is_passed_over(rule, make_petition):
    rule("Extinta", area="HEA", active=False)
    central = rule("Central")
    assert routes_for(make_petition(), ["HEA"])["HEA"].unit == central


def test_the_draw_is_even(rule):
    for name in "ABC":
        rule(name)
    book = RuleBook(Rule.objects.all())
    shares = Counter(book.route("", "HEA", seed=seed).unit.name for seed in range(3000))
    assert all(900 < shares[name] < 1100 for name in "ABC")


def test_the_draw_is_recorded_and_an_undo_does_not_draw_again(rule, make_petition, decide, prosecutor):
    candidates = [rule(f"{number}ª de Saúde", area="HEA") for number in range(1, 9)]
    petition = make_petition()
    previewed = routes_for(petition, ["HEA"])["HEA"].unit
    for _ in range(4):
        decision = decide(petition)
        assert petition.destination == previewed
        decisions.undo(prosecutor, petition.pk, decision.pk)
    assert set(petition.forwardings.first().drawn_among) == {unit.pk for unit in candidates}
    assert len(AuditEntry.objects.filter(action="petition.forwarded").first().details["draw"]) == 8


def test_a_blind_decision_follows_a_merge_made_before_it_is_confirmed(
    rule, make_petition, decide, prosecutor, administrator
):
    elderly = rule("Idoso", area="ELD")
    petition = make_petition(blind=True)
    decide(petition, "ELD")
    areas.merge(administrator, "ELD", "HUM")
    assert decisions.confirm_destination(prosecutor, petition.pk).destination == elderly


def test_gaps_name_combinations_with_no_rule_or_no_prosecutor(places, rule, make_user):
    make_user(Role.PROSECUTOR, units=[rule("Geral de Maringá", "Maringá")])
    rule("MPT", area="LAB", outside=True)
    vacant = rule("Saúde de Londrina", "Londrina", "HEA")
    londrina, unlisted = coverage.gaps()
    assert (londrina.comarca, len(londrina.unrouted)) == ("Londrina", 16)
    assert [area.code for area in londrina.unstaffed[vacant]] == ["HEA"]
    assert (unlisted.comarca, len(unlisted.unrouted), unlisted.unstaffed) == ("", 17, {})

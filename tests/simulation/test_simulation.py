"""Several people do random things to many petitions. After each, the office must agree with the model."""

import os
from collections import Counter, defaultdict
from copy import copy
from random import Random

import pytest
from django.urls import reverse
from stdnum.br import cpf

from petitions.api import tokens
from petitions.api.models import Scope
from petitions.office.models import Area, Role, Unit
from petitions.records.filters import NONE, PetitionFilter
from petitions.records.models import EarlierText, Note, Petition
from petitions.reports.measures import MEASURES
from petitions.reports.reports import report
from petitions.reports.selection import Selection
from petitions.review.models import Decision
from petitions.routing.models import Forwarding
from tests.simulation.acts import ON_A_PETITION, ON_THE_OFFICE, Staff
from tests.simulation.model import Model

STEPS = 120
REPORTS = {
    "demand": "area", "backlog": "unit", "validation": "unit", "receipt": "unit", "returns": "unit",
    "corrections": "area",
}  # fmt: skip
LISTS = ["petitions", "api:petition-list", "export"]
SEEDS = range(int(os.environ.get("SIMULATION_SEEDS", 1)))  # more of them, to look for faults


def token_for(user):
    """An administrator may issue tokens for themselves."""
    issuer = copy(user)
    issuer.is_administrator = True
    return tokens.issue(issuer, user, "SAJ", [Scope.READ])


def traces(case):
    name, number, phone = case.person.values()
    return [name, name.replace(" ", "\n"), number, cpf.compact(number), phone[-10:]]


def by_petition(rows, *fields):
    found = defaultdict(list)
    for pk, *values in rows.order_by("pk").values_list("petition", *fields):
        found[pk].append(tuple(values) if len(values) > 1 else values[0])
    return found


def check_stored(model, stored):
    """What was acknowledged is stored, once, and what was refused is not. Earlier values are kept."""
    assert stored.keys() == model.cases.keys()
    notes, earlier = by_petition(Note.objects, "text"), by_petition(EarlierText.objects, "text")
    decisions = by_petition(Decision.objects, "pk")
    forwardings = by_petition(Forwarding.objects, "origin", "destination", "status")
    for pk, case in model.cases.items():
        petition = stored[pk]
        assert {name: getattr(petition, name) for name in case.typed} == case.typed
        assert (petition.state, petition.unit_id, petition.destination_id) == (
            case.state,
            case.unit,
            case.destination,
        )
        assert (
            petition.area_id,
            tuple(petition.secondary_areas),
            petition.outcome,
            petition.source,
        ) == case.label[:4]
        assert (notes[pk], len(decisions[pk])) == (case.notes, case.decisions)
        assert forwardings[pk] == [(each.origin, each.destination, each.status) for each in case.forwardings]
        assert set(case.earlier) <= set(earlier[pk])


def check_access(model, stored, people):
    for pk, case in model.cases.items():
        assert not (model.must_be_open(case) if stored[pk].secret else model.must_be_secret(case)), case
    for user in people:
        allowed = {pk for pk, case in model.cases.items() if model.may_read(user, case, secret=stored[pk].secret)}
        assert set(Petition.objects.visible_to(user).values_list("pk", flat=True)) == allowed


def check_search(case):
    """Even the widest search finds a petitioner only if they are identified."""
    name, number, phone = case.person.values()
    for words in (name, cpf.compact(number), phone):
        found = PetitionFilter({"q": words}, Petition.objects.all()).qs.filter(pk=case.pk).exists()
        assert found != case.hidden, (words, case)


def check_pages(model, stored, case, user, client, route):
    readable = {pk for pk, each in model.cases.items() if model.may_read(user, each, secret=stored[pk].secret)}
    page = client.get(reverse("petition", args=[case.pk]))
    assert (page.status_code == 200) == (case.pk in readable)
    assert case.pk not in readable or "do bairro" in page.text or "pelo bairro" in page.text
    listing = client.get(reverse(route), {"format": "jsonl"} if route == "export" else {})
    shown = (page.text + listing.getvalue().decode()).replace("\\n", "\n")
    allowed = {trace for pk in readable if not model.cases[pk].hidden for trace in traces(model.cases[pk])}
    leaked = {trace for each in model.cases.values() for trace in traces(each) if trace in shown} - allowed
    assert not leaked
    listed = {pk for pk in stored if stored[pk].protocol in shown}
    assert listed == readable if route == "export" else listed <= readable  # the others come in pages


def check_report(model, stored, manager, measure, by):
    """Totals are exact. A row has all of its open cases, and never just one or two of the secret ones."""
    total, in_row, open_in_row = Counter(), Counter(), Counter()
    for pk, case in model.cases.items():
        for row, columns in model.counted(measure, case):
            total.update({"all": 1, **columns})
            in_row[str(row or NONE)] += 1
            open_in_row[str(row or NONE)] += not stored[pk].secret
    selection = Selection(manager, {})
    assert selection.is_valid()
    made = report(selection, MEASURES[measure], by)
    assert {name: made.total[name] for name in ["all", *total]} == {"all": 0, **total}, measure
    shown = Counter({row.filters[by]: row.tally["all"] for row in made.rows if row.filters})
    assert open_in_row <= shown <= in_row, measure
    assert not {1, 2} & set((shown - open_in_row).values()), measure


@pytest.mark.once
@pytest.mark.parametrize("seed", SEEDS)
def test_random_acts_leak_nothing_lose_nothing_and_are_counted_right(
    seed, unit, other_unit, rule, make_user, manager, administrator, client_for, run_import
):
    outside = Unit.objects.create(name="Ministério Público do Trabalho", outside=True)
    rules = {"HEA": other_unit, "ELD": other_unit, "CRI": unit, "LAB": outside}
    model = Model({code: rule(to, area=code).pk for code, to in rules.items()}, Area.objects.always_secret())
    roles = [Role.CLERK, Role.CLERK, Role.PROSECUTOR, Role.PROSECUTOR]
    people = [make_user(role) for role in roles] + [make_user(role, units=[other_unit]) for role in roles[1:]]
    clients = {user: client_for(user) for user in people}
    for user, client in clients.items():
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {token_for(user)}"
    random = Random(seed)
    staff = Staff(random, model, people, administrator, [unit, other_unit, outside], run_import)

    for step in range(STEPS):
        case = staff.play()
        print(step, staff.act, case and case.pk)  # shown on failure
        stored = Petition.objects.in_bulk()
        check_stored(model, stored)
        check_access(model, stored, [*people, manager, administrator])
        for measure, by in REPORTS.items():
            check_report(model, stored, manager, measure, by)
        if case:
            check_search(case)
            user = random.choice(people)
            check_pages(model, stored, case, user, clients[user], LISTS[step % len(LISTS)])
    assert seed or staff.succeeded.keys() == {*ON_THE_OFFICE, *ON_A_PETITION}

"""Groups, splits, aides, exclusions, reassignments and the citizen's answers meet on the same petitions."""

import os
from random import Random

import pytest

from petitions.answers.models import AnswerSettings
from petitions.groups import pool
from petitions.office.models import Role
from petitions.records.models import Petition, RestrictedRoute
from tests.simulation import invariants
from tests.simulation.attempts import ACTS, Attempts
from tests.simulation.ledger import Ledger
from tests.simulation.test_simulation import SEEDS, token_for

STEPS = int(os.environ.get("SIMULATION_STEPS", 80))  # more of them, to look for faults
# Each person's role and unit. Only the first unit has a second prosecutor.
STAFF = {
    "Heloísa Bittencourt": (Role.PROSECUTOR, 0),
    "Anselmo Wisniewski": (Role.PROSECUTOR, 0),
    "Clotilde Guimarães": (Role.CLERK, 0),
    "Teobaldo Yamashita": (Role.AIDE, 0),
    "Leopoldina Drummond": (Role.PROSECUTOR, 1),
    "Eustáquio Brandão": (Role.AIDE, 1),
    "Firmina Sandoval": (Role.PROSECUTOR, 2),
}


@pytest.mark.once
@pytest.mark.parametrize("seed", SEEDS)
def test_no_mix_of_features_leaks_strands_or_miscounts_a_petition(
    seed, unit, other_unit, rule, make_user, manager, administrator, client_for
):
    third, outside = rule("3ª Promotoria", area="ELD"), rule("Ministério do Trabalho", area="LAB", outside=True)
    units = [unit, rule(other_unit, area="HEA"), third, outside]
    AnswerSettings.objects.create(pk=1, enabled=True)
    RestrictedRoute.objects.create(pk=1, unit=None if seed % 2 else third)
    pool.forget()
    people = [make_user(role, units=[units[number]], name=name) for name, (role, number) in STAFF.items()]
    clients = {user: client_for(user) for user in people}
    for user, client in clients.items():
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {token_for(user)}"
    random, ledger = Random(seed), Ledger()
    attempts = Attempts(random, ledger, clients, manager, administrator, units)

    for step in range(STEPS):
        petition = attempts.play()
        stored = Petition.objects.in_bulk()
        print(step, attempts.act, petition and (petition.pk, stored[petition.pk].state))  # shown on failure
        invariants.check_copies_are_as_secret(ledger, stored)
        invariants.check_clocks_and_trips(ledger, stored)
        if step % 4 == 3:  # these are slow, and what they find seldom mends itself
            invariants.check_readers(ledger, stored, [*people, manager])
            invariants.check_someone_has_each(ledger, stored, people)
            invariants.check_labels(stored)
        if step % 20 == 19:
            invariants.check_statistics(stored, manager)
        if petition and step % 2:
            user, url = random.choice(people), random.choice(invariants.screens_of(petition))
            invariants.check_screen(ledger, stored, user, clients[user], url)
    print("Never succeeded:", untried := ACTS.keys() - set(+attempts.succeeded))
    assert seed or len(untried) <= 3  # some need a long run to find a petition that suits them

"""A protection spreads from a part to its original while someone else acts on the original."""

import pytest

from petitions.lib.errors import Conflict
from petitions.office.models import Role
from petitions.privacy import secrecy
from petitions.records.models import Petition, State
from petitions.routing import restriction
from petitions.screening import risk
from petitions.splitting import splits
from tests.crossing import ON_POSTGRES, cross
from tests.splitting.cases import HEALTH, OPENING, SCHOOL, share

pytestmark = ON_POSTGRES


@pytest.fixture
def part(mother, split):
    return split(mother, share(mother, None, OPENING, HEALTH), share(mother, None, OPENING, SCHOOL))[1]


def test_a_split_is_undone_while_a_part_turns_secret(mother, part, prosecutor):
    [refusal] = cross(
        lambda: Petition.objects.lock(part.pk),
        lambda: splits.undo(prosecutor, mother.pk, mother.revision),
        then=lambda: secrecy.impose_secrecy(prosecutor, part.pk),
    )
    mother.refresh_from_db()
    assert refusal is None and (mother.state, mother.secret) == (State.WAITING, True)


def test_a_split_is_undone_while_screening_holds_a_part(mother, part, prosecutor, make_user):
    colleague = make_user(Role.PROSECUTOR)
    part.change(screened=False)
    [refusal] = cross(
        lambda: risk.screen([part]),
        lambda: splits.undo(prosecutor, mother.pk, mother.revision),
        then=lambda: restriction.recuse(colleague, part.pk),
    )
    assert isinstance(refusal, Conflict) and not Petition.objects.visible_to(colleague).contains(mother)


def test_a_split_is_undone_while_a_part_is_being_decided(mother, part, prosecutor, decide):
    [refusal] = cross(
        lambda: decide(part),
        lambda: splits.undo(prosecutor, mother.pk, mother.revision),
        then=lambda: secrecy.impose_secrecy(prosecutor, part.pk),
    )
    part.refresh_from_db()
    assert refusal is None and (part.state, part.secret) == (State.WITHDRAWN, True)

"""Two prosecutors and an administrator whose transactions overlap. Only Postgres lets them."""

import pytest

from petitions.administration import areas, units
from petitions.inbox import receiving
from petitions.lib.errors import Conflict
from petitions.office.models import Area, Role, Unit
from petitions.records.models import Petition, State
from petitions.review import decisions, labelling
from petitions.review.labelling import Choice
from tests.crossing import ON_POSTGRES, cross

pytestmark = ON_POSTGRES


@pytest.fixture
def deciding(make_petition, give_suggestion, make_user):
    """A prosecutor whose page has already loaded a petition and the area."""

    def prepare(code="HEA", petition=None):
        if petition is None:
            give_suggestion(petition := make_petition())
        user, choice = make_user(Role.PROSECUTOR), Choice(Area.objects.get(pk=code))
        return lambda: decisions.decide(user, petition.pk, petition.revision, choice)

    return prepare


@pytest.fixture
def make_health_secret(administrator):
    health = Area.objects.get(pk="HEA")
    health.secret = True
    return lambda: areas.save_area(administrator, health)


def test_decisions_before_and_after_their_area_becomes_secret(deciding, make_health_secret):
    assert cross(deciding(), make_health_secret, deciding()) == [None, None]
    assert list(Petition.objects.values_list("area", "secret")) == [("HEA", True)] * 2


def test_decisions_while_their_area_is_becoming_secret(deciding, make_health_secret):
    assert cross(make_health_secret, deciding(), deciding()) == [None, None]
    assert list(Petition.objects.values_list("area", "secret")) == [("HEA", True)] * 2


def test_a_merge_into_a_secret_area_covers_an_earlier_decision_and_refuses_a_later_one(deciding, administrator):
    merged, later = cross(deciding(), lambda: areas.merge(administrator, "HEA", "DOM"), deciding())
    assert merged is None and "não está mais em uso" in str(later)
    assert list(Petition.objects.order_by("pk").values_list("area", "secret")) == [("HEA", True), (None, False)]


def test_a_merge_does_not_deadlock_with_unrelated_decisions(deciding, administrator):
    assert cross(deciding(), lambda: areas.merge(administrator, "ELD", "HUM"), deciding("EDU")) == [None, None]
    assert Petition.objects.filter(state=State.VALIDATED).count() == 2


def test_a_receivers_correction_while_its_area_is_becoming_secret(forwarded, receiver, administrator):
    education = Area.objects.get(pk="EDU")
    merging = lambda: areas.merge(administrator, "DOM", "EDU")  # noqa: E731
    assert cross(merging, lambda: receiving.acknowledge(receiver, forwarded.pk, education)) == [None]
    assert Petition.objects.get().secret


def test_nothing_is_forwarded_to_a_unit_that_is_being_closed(
    make_petition, decide, prosecutor, administrator, other_unit
):
    decide(petition := make_petition())
    closed = Unit.objects.get(pk=other_unit.pk)
    closed.active = False
    [refusal] = cross(
        lambda: units.save_unit(administrator, closed),
        lambda: decisions.forward_by_hand(prosecutor, petition.pk, other_unit, "Prevenção."),
    )
    assert refusal and not petition.forwardings.exists()


def test_of_an_undo_and_a_receipt_only_the_first_is_stored(forwarded, prosecutor, receiver):
    decision = labelling.current_decision(forwarded)
    [late] = cross(
        lambda: receiving.acknowledge(receiver, forwarded.pk),
        lambda: decisions.undo(prosecutor, forwarded.pk, decision.pk),
    )
    assert isinstance(late, Conflict) and Petition.objects.get().state == State.RECEIVED

import pytest

from petitions.office.models import Area, Municipality, Role, Unit
from petitions.review.decisions import Choice
from petitions.routing.models import Rule
from petitions.workflows import deciding


@pytest.fixture
def places(office):
    for name, comarca in [("Maringá", "Maringá"), ("Paiçandu", "Maringá"), ("Londrina", "Londrina")]:
        Municipality.objects.create(name=name, comarca=comarca)


@pytest.fixture
def rule(office):
    """Add a rule, and a unit by that name if there is none."""

    def add(unit, comarca="", area=None, **fields):
        if isinstance(unit, str):
            unit, _ = Unit.objects.get_or_create(name=unit, **fields)
        Rule.objects.create(comarca=comarca, area_id=area, unit=unit)
        return unit

    return add


@pytest.fixture
def receiver(make_user, other_unit):
    return make_user(Role.PROSECUTOR, units=[other_unit])


@pytest.fixture
def decide(prosecutor):
    def as_area(petition, code="HEA", by=prosecutor):
        petition.refresh_from_db()
        decision = deciding.decide(by, petition.pk, petition.revision, Choice(Area.objects.get(pk=code)))
        petition.refresh_from_db()
        return decision

    return as_area


@pytest.fixture
def forwarded(make_petition, rule, other_unit, decide):
    """A petition on its way to the other unit."""
    rule(other_unit, area="HEA")
    petition = make_petition()
    decide(petition)
    return petition

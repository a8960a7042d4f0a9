import pytest

from petitions.splitting import splits
from petitions.suggestions.models import Suggestion
from tests.conftest import pass_screening
from tests.splitting.cases import HEALTH, OPENING, SCHOOL, TEXT, proposal, share


@pytest.fixture
def mother(make_petition, rule, other_unit):
    """Health leads to the other unit, and education to a third."""
    rule(other_unit, area="HEA")
    rule("Promotoria da Educação", area="EDU")
    return make_petition(TEXT, name="Sandra Prado Duarte")


@pytest.fixture
def split(prosecutor):
    def into(petition, *shares, by=prosecutor, kept=()):
        petition.refresh_from_db()
        shares = shares or [share(petition, "HEA", OPENING, HEALTH), share(petition, "EDU", OPENING, SCHOOL)]
        made = splits.split(by, petition.pk, petition.revision, shares, kept)
        pass_screening(*made)
        for each in (petition, *made):
            each.refresh_from_db()
        return made

    return into


@pytest.fixture
def notice(give_suggestion):
    """Store the parts that a worker would have noticed."""

    def store(petition, **passages):
        given = give_suggestion(petition)
        parts = proposal(petition.text, **passages or {"HEA": HEALTH, "EDU": SCHOOL})
        Suggestion._base_manager.filter(pk=given.pk).update(prediction=given.prediction | {"parts": parts})

    return store

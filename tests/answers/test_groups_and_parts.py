import pytest

from petitions.answers import codes, following
from petitions.groups import joining
from petitions.office import audit
from petitions.records.closing import ClosingReason
from petitions.records.models import State
from petitions.review.labelling import Choice
from petitions.splitting import splits
from tests.conftest import pass_screening
from tests.splitting.cases import HEALTH, OPENING, SCHOOL, TEXT, share


@pytest.fixture
def divided(filed, rule, prosecutor):
    rule("Promotoria da Saúde", area="HEA")
    rule("Promotoria da Educação", area="EDU")
    whole = filed(text=TEXT, acknowledge=False)
    shares = [share(whole, "HEA", OPENING, HEALTH), share(whole, "EDU", OPENING, SCHOOL)]
    parts = splits.split(prosecutor, whole.pk, whole.revision, shares)
    pass_screening(*parts)
    whole.refresh_from_db()
    return whole, parts


def test_each_member_of_a_group_is_answered_by_its_own_rules(filed, prosecutor, later, visit):
    first, second = (filed(contact=f"{name}@correio.example", acknowledge=False) for name in ("ana", "bia"))
    unsafe = filed(unsafe_to_contact=True)
    joining.join(prosecutor, first.pk, 0, {second.pk: 0, unsafe.pk: 0}, Choice(reason=ClosingReason.HANDLED))
    to_first, to_second = later()
    assert (to_first.to, to_second.to) == (["ana@correio.example"], ["bia@correio.example"])
    assert "já estão" in to_second.body and first.protocol not in to_second.body
    visit(second, act="appeal", part=second.pk, text="Na minha rua continua.")
    first.refresh_from_db()
    assert (first.state, second.state) == (State.CLOSED, State.WAITING)


def test_one_code_shows_every_part(divided, later, visit):
    whole, (health, school) = divided
    first, second = later()
    assert "da Saúde" in first.body and "da Educação" in second.body and whole.protocol in second.body
    assert codes.petition_for(school.protocol, whole.code) == whole
    page = visit(whole, act="add", part=school.pk, text="A escola é a do centro.").text
    assert health.protocol in page and school.protocol in page
    assert (school.additions.count(), health.additions.count()) == (1, 0)


def test_notices_of_parts_are_corrected_when_the_split_is_undone(divided, later, visit, prosecutor):
    whole, (health, _school) = divided
    later()
    splits.undo(prosecutor, whole.pk, whole.revision)
    assert ["não vale mais" in message.body for message in later()] == [True, True]
    assert health.protocol not in visit(whole).text


def test_the_moves_that_are_followed_exist():
    assert set(following.MOVED) <= set(audit.labels())

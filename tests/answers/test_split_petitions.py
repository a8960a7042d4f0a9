import pytest

from petitions.answers import codes
from petitions.splitting import splits
from tests.conftest import pass_screening
from tests.splitting.cases import HEALTH, OPENING, SCHOOL, TEXT, share


@pytest.fixture
def original(filed, later, rule):
    rule("Promotoria da Saúde", area="HEA")
    rule("Promotoria da Educação", area="EDU")
    petition = filed(text=TEXT)
    later()
    petition.refresh_from_db()
    return petition


@pytest.fixture
def parts(original, prosecutor):
    shares = [share(original, "HEA", OPENING, HEALTH), share(original, "EDU", SCHOOL)]
    return splits.split(prosecutor, original.pk, original.revision, shares)


def test_one_code_follows_every_part_and_each_gets_its_answer(original, parts, later, visit, client_for, clerk):
    assert original.code not in client_for(clerk).get(f"{parts[0].get_absolute_url()}comprovante/").text
    pass_screening()
    mailed = " ".join(message.body for message in later())
    page = visit(original).text
    for part in parts:
        assert codes.petition_for(part.protocol, original.code) == original
        assert part.protocol in mailed and part.protocol in page and part.destination.name in page


def test_a_split_that_is_undone_at_once_tells_the_citizen_nothing(original, parts, prosecutor, later, visit):
    original.refresh_from_db()
    splits.undo(prosecutor, original.pk, original.revision)
    assert later() == [] and parts[0].protocol not in visit(original).text

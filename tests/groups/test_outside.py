import csv
import io
import json

import pytest

from petitions.api import tokens
from petitions.api.models import Scope
from petitions.exports.files import export
from petitions.groups import joining
from petitions.office.actors import OPERATOR
from petitions.office.models import Role
from petitions.records.models import Petition


@pytest.fixture
def api(make_user, administrator, client):
    account = make_user(Role.CLERK, is_system=True)
    headers = {"Authorization": f"Bearer {tokens.issue(administrator, account, 'SAJ', [Scope.READ])}"}
    return lambda path, **query: client.get(f"/api/v1/petitions/{path}", query, headers=headers).json()


def groups_in(page):
    return {each["id"]: each["group"] for each in page["results"]}


def exported(actor):
    lines = b"".join(export(actor, Petition.objects.all(), "jsonl")).splitlines()
    return [json.loads(line)["group"] for line in lines]


def test_the_api_and_exports_give_a_group_that_gives_nothing_hidden_away(
    make_petition, make_user, prosecutor, join, api
):
    first, second, with_secret, with_blind, blind, alone = (make_petition() for _ in range(6))
    a = join(first, second).group_id
    b = join(with_secret, make_petition(secret=True)).group_id
    c = join(with_blind, blind).group_id
    blind.change(blind=True)
    assert groups_in(api("")) == {first.pk: a, second.pk: a} | dict.fromkeys(
        [with_secret.pk, with_blind.pk, blind.pk, alone.pk]
    )
    assert api(f"{first.pk}/")["group"] == a
    assert exported(make_user(Role.CLERK)) == [a, a, None, None, None, None]
    assert exported(prosecutor) == [a, a, b, None, None, None, b]
    assert exported(OPERATOR) == [a, a, b, c, c, None, b]
    table = b"".join(export(prosecutor, Petition.objects.all(), "csv")).decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(table), delimiter=";")
    assert [row["Grupo do mesmo fato"] for row in rows][1:4] == [str(a), str(b), ""]


def test_the_feed_tells_of_each_change_of_group_but_not_of_secret_company(
    make_petition, prosecutor, decide, join, api
):
    first, second, secret = make_petition(), make_petition(), make_petition(secret=True)
    for each in (first, second, secret):
        decide(each)
    pages = [api("changes/")]

    def changes():
        pages.append(api("changes/", cursor=pages[-1]["cursor"]))
        return groups_in(pages[-1])

    join(first, secret, area=None)
    assert changes() == {}
    done = join(second, secret, area=None)
    assert changes() == dict.fromkeys([first.pk, second.pk], done.group_id)
    joining.undo(prosecutor, second.pk, done.pk)
    assert changes() == {first.pk: None, second.pk: None}
    join(first, second, area=None)
    changes()
    joining.leave(prosecutor, first.pk)
    assert changes() == {first.pk: None, second.pk: None}

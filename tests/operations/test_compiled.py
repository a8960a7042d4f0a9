from datetime import timedelta

import pytest
from django.db import DatabaseError, connection, connections, transaction
from django.utils import timezone

from petitions.lib.compiled import compiled
from petitions.records.models import Petition


def matching(ids, name, since, *, urgent):
    rows = Petition.objects.filter(pk__in=ids, name=name, created__gt=since, urgent=urgent)
    return rows.select_related("unit").order_by("pk")


@pytest.mark.parametrize("behind_pooler", [False, True])
def test_it_gives_what_the_queryset_would_for_each_set_of_arguments(behind_pooler, make_petition, monkeypatch):
    monkeypatch.setattr(connections["default"], "behind_pooler", behind_pooler, raising=False)
    names = ["Ana", "D'Ávila 100%s $1", ""]
    ids = [make_petition(name=name, urgent=urgent).pk for name in names for urgent in (False, True)]
    rows, found = compiled(matching), 0
    for some in (ids, ids[::-1], ids[:3], []):
        for name in names:
            for days, urgent in ((1, False), (1, True), (-1, False)):
                arguments = some, name, timezone.now() - timedelta(days=days)
                got, expected = rows(*arguments, urgent=urgent), matching(*arguments, urgent=urgent)
                assert [(p.pk, p.created, p.priorities, p.unit.name) for p in got] == [
                    (p.pk, p.created, p.priorities, p.unit.name) for p in expected
                ]
                found += len(got)
    assert found == 15


def test_an_id_too_large_for_the_database_finds_nothing(db):
    assert compiled(lambda pk: Petition.objects.filter(pk=pk))(2**70) == []


def test_an_argument_that_the_query_alters_is_refused(db):
    with pytest.raises(TypeError, match="keyword"):
        compiled(lambda pk: Petition.objects.filter(pk=pk + 1))(1)


def test_it_outlives_a_rollback(make_petition):
    rows, petition = compiled(lambda pk: Petition.objects.filter(pk=pk, returns=0)), make_petition()
    with pytest.raises(DatabaseError), transaction.atomic():
        rows(petition.pk)
        connection.cursor().execute("SELECT missing")
    assert rows(petition.pk) == [petition]

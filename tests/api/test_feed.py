from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
from django.db import connection, transaction
from django.utils import timezone

from petitions.api import feed
from petitions.api.models import FeedEnd
from petitions.imports.models import Import
from petitions.imports.undoing import undo
from petitions.office.models import Role
from petitions.records.models import Petition


class Follower:
    """The official system."""

    def __init__(self, api, **query):
        self.api, self.query, self.gone = api, query, []

    def pull(self):
        ids, more = [], True
        while more:
            page = self.api.get("petitions/changes/", self.query).json()
            ids += [petition["id"] for petition in page["results"]]
            self.gone += page["gone"]
            self.query["cursor"], more = page["cursor"], page["more"]
        return ids


def test_each_change_comes_once_whatever_the_page_size(api, make_petition, monkeypatch):
    monkeypatch.setattr(feed, "BATCH_SIZE", 3)
    ids = [make_petition().pk for _ in range(7)]
    follower = Follower(api, limit=2)
    assert follower.pull() == ids
    assert follower.pull() == []

    api.post(f"petitions/{ids[2]}/decide/", {"revision": 0, "area": "HEA"})

    assert follower.pull() == [ids[2]]
    assert Follower(api).pull() == [*ids[:2], *ids[3:], ids[2]]


def test_a_change_stamped_before_the_cursor_is_not_missed(api, make_petition):
    late, _ = make_petition(), make_petition()
    follower = Follower(api)
    follower.pull()

    Petition.objects.filter(pk=late.pk).update(updated=timezone.now() - timedelta(hours=1))

    assert follower.pull() == [late.pk]


@pytest.mark.django_db(transaction=True)
def test_a_transaction_that_commits_after_a_later_one_is_not_missed(api, make_petition):
    slow, quick = make_petition(), make_petition()
    follower, written, pulled = Follower(api), Event(), Event()

    def change_slowly():
        with transaction.atomic():
            slow.change(municipality="Londrina")
            written.set()
            # SQLite has one writer at a time, so there the others wait for this one.
            pulled.wait(10 if connection.vendor == "postgresql" else 0.1)
        connection.close()

    with ThreadPoolExecutor() as pool:
        pool.submit(change_slowly)
        assert written.wait(10)
        quick.change(municipality="Maringá")
        seen = follower.pull()
        pulled.set()

    assert sorted(seen + follower.pull()) == [slow.pk, quick.pk]


def test_a_petition_that_leaves_the_scope_is_reported_gone(api_for, make_petition):
    petition, follower = make_petition(), Follower(api_for(Role.CLERK))
    follower.pull()

    petition.change(secret=True)
    make_petition(secret=True)

    assert (follower.pull(), follower.gone) == ([], [petition.pk])


def test_petitions_removed_by_undoing_an_import_are_reported_gone_once(api_for, make_petition, monkeypatch):
    monkeypatch.setattr(feed, "BATCH_SIZE", 2)
    batch, follower = Import.objects.create(), Follower(api_for(Role.CLERK))
    seen = [make_petition(batch=batch.pk).pk for _ in range(3)]
    follower.pull()
    make_petition(batch=batch.pk)

    undo(batch)
    later = make_petition()

    assert (follower.pull(), follower.pull(), follower.gone) == ([later.pk], [], seen)


def test_since_leaves_out_older_changes(api, make_petition):
    make_petition()
    follower = Follower(api, since=timezone.now().isoformat())
    newer = make_petition()
    assert follower.pull() == [newer.pk]


def test_a_cursor_outlives_the_restoring_of_a_backup(api, make_petition):
    petition, follower = make_petition(), Follower(api)
    follower.pull()
    FeedEnd.objects.all().delete()

    petition.change(municipality="Londrina")

    assert follower.pull() == [petition.pk]


def test_a_long_run_of_other_units_changes_is_passed_over(api_for, make_petition, other_unit, monkeypatch):
    monkeypatch.setattr(feed, "BATCH_SIZE", 2)
    follower = Follower(api_for(Role.CLERK, units=[other_unit]))
    *_, last = (make_petition() for _ in range(6))
    last.change(unit=other_unit)
    assert (follower.pull(), follower.gone) == ([last.pk], [])

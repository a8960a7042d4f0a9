"""A search that starts among the latest petitions gives the page that the whole search would."""

import random
from datetime import timedelta

import pytest
from django.utils import timezone

from petitions.records.filters import PetitionFilter
from petitions.records.models import Petition
from petitions.records.search import newest


@pytest.fixture(autouse=True)
def small_windows(monkeypatch):
    monkeypatch.setattr(newest, "WINDOWS", (5, 12))


def first(query, count, *, by_date):
    """The ids as the shortcut finds them and as the whole search does, and whether the shortcut was taken."""
    filterset = PetitionFilter(query, Petition.objects.all())
    assert filterset.is_valid()
    part, order = filterset.first(count, by_date=by_date), ("-received", "-pk") if by_date else ("-pk",)
    quick, whole = ([petition.pk for petition in rows.order_by(*order)[:count]] for rows in (part, filterset.qs))
    return quick, whole, part is not filterset.qs


@pytest.mark.parametrize("by_date", [True, False])
def test_the_page_is_the_same_whatever_the_dates(make_petition, by_date):
    draw, now = random.Random(1), timezone.now()
    for n in range(30):
        received = now - timedelta(days=max(0, 30 - n + draw.randint(-4, 4)))
        text = draw.choice(["Falta remédio.", "Falta remédio e vaga.", "Falta luz."])
        make_petition(text, received=received, channel=draw.choice(["phone", "letter"]))
    queries = [{"q": "falta"}, {"q": "remédio"}, {"q": "vaga"}, {"q": "falta", "channel": "phone"}, {"q": "nada"}]

    results = [first(query, count, by_date=by_date) for query in queries for count in (1, 3, 6, 14)]

    assert all(quick == whole for quick, whole, _ in results)
    assert {is_shortcut for *_, is_shortcut in results} == {True, False}


def test_history_imported_later_does_not_hide_a_recent_petition(make_petition):
    recent = make_petition("Falta remédio.")
    for n in range(30):
        make_petition("Falta remédio.", received=timezone.now() - timedelta(days=400 - n))
    assert first({"q": "remédio"}, 3, by_date=True)[0][0] == recent.pk

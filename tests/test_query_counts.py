"""Each page makes a fixed number of queries, however much it shows."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from petitions.office.models import Area, Municipality, Role, Unit
from petitions.records import history
from petitions.records.models import Note, Petition, State
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.routing.models import Rule

# The URL's name, its query string, and the most queries that it may make.
PAGES = [
    ("home", "", 32),
    ("intake", "", 11),
    ("queue", "", 22),
    ("inbox", "tab=sent", 12),
    ("petitions", "", 9),
    ("petitions", "area=HEA&channel=in_person", 11),
    ("petitions", "q=remédio", 10),
    ("petition_count", "q=remédio", 4),
    ("lookup", "q=Maria+da+Silva", 9),
    ("statistics", "", 17),
    ("statistics", "report=demand&by=period", 13),
    ("statistics", "report=backlog&by=destination", 14),
    ("statistics", "report=validation&by=comarca", 13),
    ("statistics", "report=corrections&by=area", 15),
    ("audit", "", 8),
    ("users", "", 9),
    ("units", "", 6),
    ("rules", "", 11),
    ("models", "", 28),
]
PETITION_PAGES = [("petition", 21), ("review", 23), ("similar", 5)]
DECISION = 34


@pytest.fixture
def everyone(make_user):
    return make_user(*Role)


@pytest.fixture
def grow(everyone, make_user, make_petition, give_suggestion):
    """Add a comarca with its unit, staff and rule, a forwarded petition and two waiting ones."""

    def add(times):
        for _ in range(times):
            name = f"Cidade {Unit.objects.count()}"
            unit = Unit.objects.create(name=name)
            Municipality.objects.create(name=name, comarca=name)
            Rule.objects.create(comarca=name, unit=unit)
            make_user(Role.PROSECUTOR, units=[unit])
            received = timezone.now() - timedelta(days=2 * unit.pk % 20)
            fields = {"municipality": name, "name": "Maria da Silva", "clerk_area_id": "ELD", "received": received}
            forwarded, *waiting = (make_petition(**fields) for _ in range(3))
            for petition in waiting:
                give_suggestion(petition)
            decisions.decide(everyone, forwarded.pk, forwarded.revision, Choice(Area.objects.get(pk="HEA")))
            history.add_note(everyone, Petition.objects.filter(state=State.WAITING).earliest("pk").pk, name)

    return add


def queries(request):
    with CaptureQueriesContext(connection) as captured:
        assert request().status_code == 200
    return len(captured)


def test_pages(everyone, client_for, grow):
    client = client_for(everyone)
    grow(2)
    pk = Petition.objects.filter(state=State.WAITING).earliest("pk").pk
    limits = {f"{reverse(name)}?{query}": most for name, query, most in PAGES}
    limits |= {reverse(name, args=[pk]): most for name, most in PETITION_PAGES}

    def counts():
        for url in limits:
            client.get(url)  # which fills caches
        return {url: queries(lambda url=url: client.get(url)) for url in limits}

    few = counts()
    grow(6)
    assert counts() == few
    assert {url: count for url, count in few.items() if count > limits[url]} == {}


def test_deciding_and_getting_the_next_petition(everyone, client_for, grow):
    client = client_for(everyone)

    def decide():
        Note.objects.all().delete()  # which only a petition that has some pays for
        petition = client.get(reverse("queue")).context["petition"]
        url, choice = reverse("decide", args=[petition.pk]), {"revision": petition.revision, "area": "HEA"}
        return queries(lambda: client.post(url, choice, headers={"HX-Request": "true"}))

    grow(2)
    few = decide()
    grow(6)
    assert decide() == few <= DECISION + (connection.vendor == "postgresql")  # its advisory lock

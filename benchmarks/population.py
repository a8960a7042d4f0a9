"""An office that has been at work for a while. It runs inside the installation, and writes rows directly.

It takes in 10,000 petitions a month. A central desk, where most timings are taken, holds 60% of them, and 40 small
units share the rest. The newest 5% (at most 5,000) still wait; the others have a decision and an audit trail.
"""

import itertools
import random
import time
import zlib
from datetime import datetime, timedelta
from pathlib import Path

from django.contrib.auth.hashers import make_password
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from benchmarks import corpus, fingerprints
from petitions.answers.models import AnswerSettings
from petitions.api import tokens
from petitions.intake.registration import REGISTERED, Registrar
from petitions.lib import bulk
from petitions.office.models import Area, AuditEntry, Municipality, Unit, User
from petitions.portal.models import Portal
from petitions.records.models import Channel, Petition, Priority, SearchEntry, Source, State
from petitions.records.models.petition import DUE_SOON
from petitions.review.decisions import decide
from petitions.review.labelling import DECIDED, Choice
from petitions.review.models import Decision
from petitions.routing.models import Forwarding, Rule

UNITS = 40
CROWD = 25  # clerks, and as many prosecutors
A_MONTH = 10_000


def fill(corpora: str, size: int, password: str) -> None:
    office = _Office(password)
    waiting = min(max(size // 20, 300), 5_000)
    span = timedelta(days=30 * max(size / A_MONTH, 3))
    first = timezone.now() - span
    rows = enumerate(corpus.texts(Path(corpora), size))
    while chunk := list(itertools.islice(rows, 2_000)):
        office.save(
            [
                office.petition(text, label, first + span * (n / size), n >= size - waiting)
                for n, (text, label) in chunk
            ]
        )
    fingerprints.fill([text for text, _label in corpus.texts(Path(corpora), 1_000)])
    if connection.vendor == "postgresql":  # as autovacuum would have done long ago
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")


class _Office:
    def __init__(self, password: str) -> None:
        self.random = random.Random(0)
        self.areas = list(Area.objects.filter(secret=False).values_list("code", flat=True))
        self.central = Unit.objects.get()
        self.units = [
            Unit.objects.create(name=f"Promotoria {n}", municipality=f"Cidade {n}") for n in range(UNITS)
        ]
        for n, unit in enumerate(self.units):
            Municipality.objects.create(name=unit.municipality, comarca=f"Comarca {n}")
            Rule.objects.create(comarca=f"Comarca {n}", unit=unit)

        hashed = make_password(password)

        def hire(username: str, role: str, unit: Unit) -> User:
            user = User.objects.create(username=username, name=username, password=hashed, **{f"is_{role}": True})
            user.units.add(unit)
            return user

        self.clerks = [hire(f"clerk{n}", "clerk", self.central) for n in range(CROWD)]
        self.prosecutors = [hire(f"prosecutor{n}", "prosecutor", self.central) for n in range(CROWD)]
        hire("local", "prosecutor", self.units[0])
        hire("manager", "manager", self.central)
        hire("administrator", "administrator", self.central)
        self.desk = Registrar()

    def petition(self, text: str, label: str, received: datetime, waits: bool) -> Petition:
        draw = self.random
        area = self.areas[zlib.crc32(label.encode()) % len(self.areas)]
        place = draw.choice(self.units)
        petition = Petition(
            text=text,
            state=State.WAITING if waits else State.VALIDATED,
            unit=self.central,
            registered_by=draw.choice(self.clerks),
            created=received,
            updated=received,
            received=received,
            channel=draw.choice(Channel.values),
            municipality=place.municipality,
            priorities=[Priority.OVER_60] if draw.random() < 0.1 else [],
            secret=draw.random() < 0.05,
            clerk_area_id=area if draw.random() < 0.72 else draw.choice(self.areas),
            screened=True,
            scored=True,
            matter=[],
        )
        if not waits:
            petition.area_id = petition.suggested_area_id = area
            petition.source, petition.revision = Source.SEEN, 2
            petition.due = timezone.localdate(received) + timedelta(days=30)
            petition.validated_at = received + timedelta(hours=draw.lognormvariate(3, 0.9))
            if draw.random() < 0.4:
                petition.state, petition.unit = State.RECEIVED, place
                petition.acknowledged_at = petition.validated_at + timedelta(hours=draw.lognormvariate(3, 0.9))
        return petition

    @transaction.atomic
    def save(self, petitions: list[Petition]) -> None:
        entries = [self.desk.complete(petition) for petition in petitions]
        for petition in petitions:
            if petition.secret_until_screened:  # as screening would have left it
                petition.secret, petition.secret_reason = False, ""
        bulk.create(petitions)
        bulk.insert(SearchEntry, ["petition", "terms"], ((petition.pk, terms) for petition, terms in entries))
        decided = [(petition, self.random.choice(self.prosecutors)) for petition in petitions if petition.area_id]
        bulk.create(
            [
                AuditEntry(user=p.registered_by, action=REGISTERED, petition_id=p.pk, created=p.received)
                for p in petitions
            ]
            + [
                AuditEntry(user=user, action=DECIDED, petition_id=p.pk, created=p.validated_at)
                for p, user in decided
            ]
        )
        bulk.create(
            [
                Decision(
                    petition=p, revision=0, user=user, source=p.source, area_id=p.area_id, created=p.validated_at
                )
                for p, user in decided
            ]
        )
        bulk.create(
            [
                Forwarding(
                    petition=p,
                    area_id=p.area_id,
                    origin=self.central,
                    destination=p.unit,
                    sent_by=user,
                    sent=p.validated_at,
                    ended=p.acknowledged_at,
                    status=Forwarding.Status.RECEIVED,
                )
                for p, user in decided
                if p.acknowledged_at
            ]
        )


def prepare_queue(count: int) -> None:
    """Scoring all that wait would take minutes, and only the head of the queue is ever opened."""
    Petition.objects.exclude(claimed_by=None).update(claimed_by=None, claimed_until=None)
    waiting = Petition.objects.filter(state=State.WAITING).order_by("-urgent", "-priority", "received", "pk")
    due = waiting.filter(due__lte=timezone.localdate() + DUE_SOON).order_by("due", "pk")
    head = [pk for queue in (waiting, due) for pk in queue.values_list("pk", flat=True)[:count]]
    Petition.objects.filter(pk__in=head, suggestions=None).update(scored=False)
    while waiting.filter(scored=False).exists():
        time.sleep(1)


def switch_features_on() -> None:
    AnswerSettings(pk=1, enabled=True).save()
    Portal(pk=1, is_on=True, unit=Unit.objects.earliest("pk")).save()
    clerk = User.objects.get(username="clerk0")
    aide, _ = User.objects.get_or_create(username="aide", name="aide", password=clerk.password, is_aide=True)
    aide.units.set(clerk.units.all())


def last_in_queue(count: int) -> None:
    """Print each one's id, revision and length."""
    for petition in _plain_waiting()[:count]:
        print(petition.pk, petition.revision, len(petition.text))


def send_to_local(count: int) -> None:
    """Forward petitions to the small unit that is timed, and print their ids."""
    sender, unit = User.objects.get(username="prosecutor1"), User.objects.get(username="local").units.get()
    for petition in _plain_waiting()[:count]:
        decide(sender, petition.pk, petition.revision, Choice(Area.objects.get(pk="HEA")), unit=unit)
        print(petition.pk)


def _plain_waiting() -> QuerySet[Petition]:
    plain = {"blind": False, "urgent": False, "secret": False, "claimed_by": None, "exclusions": None}
    return Petition.objects.filter(state=State.WAITING, **plain).order_by("-pk")


def token() -> str:
    administrator = User.objects.get(username="administrator")
    account, _ = User.objects.get_or_create(username="system", is_system=True, is_clerk=True)
    account.units.set(administrator.units.all())
    return tokens.issue(administrator, account, f"benchmark {time.time()}", ["read", "suggest"])

from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.db.models import F
from django.utils import timezone

from classifier import starter
from petitions.demo.loading import load
from petitions.groups import candidates, fingerprints
from petitions.inbox import receiving
from petitions.lib.errors import Refusal
from petitions.office.models import AuditEntry, Office, Role, Shift, Unit, User
from petitions.records.filters import conditions
from petitions.records.models import Identity, Petition, State
from petitions.records.models.choices import OPEN
from petitions.review import proposals, queue
from petitions.routing.models import Forwarding
from petitions.suggestions.models import Suggestion


def printed_passwords():
    output = StringIO()
    call_command("load_demo", stdout=output)
    return dict(line.split()[:2] for line in output.getvalue().splitlines()[3:])


def test_the_demonstration_shows_every_kind_of_work_and_can_be_loaded_again(db):
    passwords = printed_passwords()

    users = User.objects.in_bulk(passwords, field_name="username")
    assert {role for user in users.values() for role in user.roles} == set(Role)
    assert all(user.check_password(passwords[name]) for name, user in users.items())
    assert not any(user.has_usable_password() for user in User.objects.exclude(username__in=passwords))
    assert Shift.on_duty()[0] == users["promotora"]

    waiting = queue.waiting_for(users["promotora"])
    for condition in ("urgent", "secret", "overdue", "returned", "priority"):
        assert waiting.filter(conditions()[condition]).exists(), condition
    assert waiting.filter(blind=True).exists()
    assert waiting.filter(identity=Identity.WITHHELD).exists()
    fingerprints.store(list(Petition.objects.visible_to(users["promotora"])))
    assert any(candidates.precedents(users["promotora"], petition) for petition in waiting)
    assert any(map(proposals.current, waiting))
    assert queue.claim_next(users["promotora"]).urgent
    assert receiving.incoming(users["promotor"]).exists()
    assert receiving.to_hand_off(users["atendente"]).exists()
    assert Forwarding.objects.exclude(drawn_among=[]).exists()
    assert set(Petition.objects.values_list("state", flat=True)) >= {State.RECEIVED, State.REFERRED, State.CLOSED}

    # Screening them now would raise alerts on petitions that left triage long ago.
    assert not Petition.objects.exclude(state__in=OPEN).filter(screened=False).exists()
    assert Petition.objects.filter(state=State.RECEIVED, secret=False).exists()

    now = timezone.now()
    assert Petition.objects.earliest("pk").received < now - timedelta(days=150)
    assert not AuditEntry.objects.filter(created__gt=now).exists()
    assert not Petition.objects.filter(validated_at__lt=F("received")).exists()

    # Whatever the model gets right here, it gets right on texts that it has not seen.
    assert not Suggestion.objects.exists()
    texts = list(Petition.objects.values_list("text", flat=True))
    assert len(set(texts)) == len(texts)
    assert not {example.text for example in starter.examples()} & set(texts)

    again = printed_passwords()
    assert again.keys() == passwords.keys()
    assert not set(again.values()) & set(passwords.values())
    assert Petition.objects.count() == len(texts)


def test_a_database_with_a_real_user_is_refused_and_left_alone(administrator):
    with pytest.raises(Refusal, match="dados reais"):
        load()
    assert list(User.objects.all()) == [administrator]
    assert not Office.get().demo


def test_a_database_with_imported_petitions_and_no_user_is_refused(unit):
    Petition.objects.create(text="Falta remédio.", unit=unit, state=State.HISTORY)
    with pytest.raises(Refusal, match="dados reais"):
        load()
    assert Unit.objects.get().name == unit.name

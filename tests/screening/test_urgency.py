from datetime import timedelta
from unittest.mock import patch

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse
from django.utils import timezone

from petitions.intake.registration import Registrar, store
from petitions.lib.errors import Refusal
from petitions.office.actors import OPERATOR
from petitions.office.models import Role, Shift
from petitions.records.models import Channel, Petition
from petitions.review import queue
from petitions.screening import alerts, urgency
from tests.conftest import ACCOUNT

THREAT = "BOA TARDE. MEU VIZINHO COMPROU UM REVOLVER E DISSE QUE VAI ME MATAR HOJE A NOITE"


@pytest.fixture
def on_duty(make_user, other_unit):
    """Two prosecutors of another unit, in calling order."""
    now, people = timezone.now(), [make_user(Role.PROSECUTOR, units=[other_unit]) for _ in range(2)]
    for rank, person in enumerate(people, 1):
        Shift.objects.create(user=person, rank=rank, starts=now - timedelta(1), ends=now + timedelta(1))
    return people


def told():
    return set(alerts.Alert.objects.filter(pending=True).values_list("user__username", flat=True))


def time_passes():
    Petition.objects.exclude(escalate_at=None).update(escalate_at=timezone.now())
    alerts.escalate_alerts()


def test_one_threat_among_500_comes_first_with_the_model_off_and_someone_is_told(
    make_petition, unit, prosecutor, on_duty, settings, mailoutbox, client_for
):
    settings.MAIL_IS_SET_UP = True
    desk, overdue = Registrar(), timezone.now() - timedelta(days=45)
    others = [Petition(text=ACCOUNT, channel=Channel.PHONE, unit=unit, received=overdue) for _ in range(500)]
    store(OPERATOR, [desk.complete(petition) for petition in others])

    threat = make_petition(THREAT)
    alerts.mail_alerts()

    assert queue.claim_next(prosecutor) == threat
    assert {mail.to[0] for mail in mailoutbox} == {prosecutor.email, on_duty[0].email}
    assert not any("matar" in f"{mail.subject} {mail.body}".lower() for mail in mailoutbox)
    assert "1 atendimento urgente" in client_for(on_duty[0]).get(reverse("petitions")).text
    assert THREAT in client_for(on_duty[0]).get(threat.get_absolute_url()).text


def test_an_unanswered_alert_climbs_the_roster_and_then_reaches_managers(make_petition, on_duty, manager):
    threat = make_petition(THREAT)
    first, second = on_duty
    assert told() == {first.username}

    time_passes()
    assert told() == {first.username, second.username}

    time_passes()
    assert manager.username in told()
    assert not Petition.objects.visible_to(manager).exists()

    alerts.answer(second, threat.pk)
    time_passes()
    assert told() == set()


def test_only_a_prosecutor_lowers_urgency_and_only_with_a_reason(make_petition, clerk, prosecutor):
    threat = make_petition(THREAT)
    with pytest.raises(PermissionDenied):
        urgency.lower_urgency(clerk, threat.pk, "Engano.")
    with pytest.raises(Refusal):
        urgency.lower_urgency(prosecutor, threat.pk, " ")

    urgency.lower_urgency(prosecutor, threat.pk, "A polícia já atendeu.")

    assert not Petition.objects.get().urgent
    assert threat.notes.get().text == "A polícia já atendeu."


def test_a_mail_server_that_hangs_holds_up_one_message_a_round(make_petition, prosecutor, on_duty, settings):
    settings.MAIL_IS_SET_UP = True
    make_petition(THREAT)

    with patch.object(alerts, "MAIL_SECONDS", 0), patch("petitions.office.mail.send_mail") as send:
        send.side_effect = TimeoutError
        alerts.mail_alerts()

    assert send.call_count == 1
    assert alerts.Alert.objects.filter(mailed=False).count() == 2

from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse
from django.utils import timezone

from petitions.intake.amendment import amend
from petitions.intake.registration import Registrar, store
from petitions.lib.errors import Conflict, Refusal
from petitions.office import readiness
from petitions.office.actors import OPERATOR
from petitions.office.models import Role, User
from petitions.records.models import Channel, Petition, State
from petitions.review import queue
from petitions.screening import alerts, risk, tasks, urgency
from tests.conftest import ACCOUNT

THREAT = "BOA TARDE. MEU VIZINHO COMPROU UM REVOLVER E DISSE QUE VAI ME MATAR HOJE A NOITE"
LAY_THREAT = "Os caras da facção avisaram que vão passar o meu sobrinho hoje à noite."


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
    assert THREAT.removeprefix("BOA TARDE. ") in client_for(on_duty[0]).get(threat.get_absolute_url()).text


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


def go_on_leave(person, substitute=None):
    User.objects.filter(pk=person.pk).update(absent_until=timezone.localdate(), substitute=substitute)


@pytest.mark.parametrize("threat", [THREAT, LAY_THREAT])
def test_a_threat_added_to_a_validated_petition_raises_an_alert(
    threat, make_petition, decide, prosecutor, on_duty, clerk, time_machine
):
    decide(petition := make_petition())
    assert petition.state == State.VALIDATED

    amend(clerk, petition.pk, petition.revision, text=f"{ACCOUNT} {threat}")
    tasks.screen_petitions()

    assert told() == {prosecutor.username, on_duty[0].username}
    alerts.answer(on_duty[0], petition.pk)
    assert Petition.objects.visible_to(on_duty[0]).get().urgent
    time_machine.move_to(timezone.now() + alerts.ACCESS_AFTER_TRIAGE)
    assert not Petition.objects.visible_to(on_duty[0]).exists()


def test_the_sender_cannot_acknowledge_the_destinations_alert(forwarded, clerk, prosecutor, receiver, client_for):
    urgency.raise_urgency(clerk, forwarded.pk)
    button = reverse("answer_alert", args=[forwarded.pk])
    assert button not in client_for(prosecutor).get(forwarded.get_absolute_url()).text
    assert button in client_for(receiver).get(forwarded.get_absolute_url()).text

    with pytest.raises(Refusal, match="2ª Promotoria"):
        alerts.answer(prosecutor, forwarded.pk)

    assert told() == {receiver.username}


def test_only_ones_own_act_may_be_repeated(make_petition, clerk, prosecutor, on_duty):
    petition, other = make_petition(), on_duty[0]
    for act, *reason in [(urgency.raise_urgency,), (alerts.answer,), (urgency.lower_urgency, "Engano.")]:
        act(prosecutor, petition.pk, *reason)
        act(prosecutor, petition.pk, *reason)
        other.units.add(petition.unit)
        with pytest.raises(Conflict, match=prosecutor.name):
            act(User.objects.get(pk=other.pk), petition.pk, *reason)


def test_an_open_alert_follows_the_chain_of_substitutes(
    make_petition, make_user, prosecutor, manager, settings, mailoutbox
):
    settings.MAIL_IS_SET_UP = True
    first, second = (make_user(Role.PROSECUTOR, units=[]) for _ in range(2))
    threat = make_petition(THREAT)

    go_on_leave(prosecutor, first)
    alerts.mail_alerts()
    alerts.escalate_alerts()
    alerts.mail_alerts()
    assert told() == {first.username}
    assert [message.to for message in mailoutbox] == [[first.email]]

    go_on_leave(first, second)
    alerts.escalate_alerts()
    assert told() == {second.username}
    assert Petition.objects.decidable_by(second).get().escalate_at == threat.escalate_at

    go_on_leave(second)
    alerts.escalate_alerts()
    assert told() == {manager.username}
    assert prosecutor.name in readiness.warnings()[-1].text


def test_the_substitute_of_the_second_on_duty_takes_over_the_alert(make_petition, make_user, on_duty):
    threat, substitute = make_petition(THREAT), make_user(Role.PROSECUTOR, units=[])
    time_passes()

    go_on_leave(on_duty[1], substitute)
    alerts.escalate_alerts()

    assert told() == {on_duty[0].username, substitute.username}
    assert Petition.objects.visible_to(substitute).get() == threat


def test_the_alert_of_someone_who_has_left_goes_to_a_manager(make_petition, prosecutor, manager):
    make_petition(THREAT)
    User.objects.filter(pk=prosecutor.pk).update(is_active=False)
    alerts.escalate_alerts()
    assert told() == {manager.username}


@pytest.mark.parametrize(("answer", "urgent"), [("NÃO", False), ("SIM", True)])
def test_a_forms_answer_decides_on_every_path(answer, urgent, make_petition, clerk, unit, client_for):
    text = f"Violência doméstica: NÃO\nAmeaça de morte: {answer}\n{ACCOUNT}\nEm caso de risco de vida, ligue 190."
    make_petition(text, screened=False)
    corrected = make_petition()
    amend(clerk, corrected.pk, corrected.revision, text=text)
    store(OPERATOR, [Registrar().complete(Petition(text=text, channel=Channel.PHONE, unit=unit))])
    assert [petition.urgent for petition in Petition.objects.all()] == [urgent] * 3

    tasks.screen_petitions()

    assert list(Petition.objects.values_list("urgent", "secret", "screened")) == [(urgent, True, True)] * 3
    assert bool(risk.assess([text])[0].urgent) == urgent
    typed = client_for(clerk).post(reverse("intake_warnings"), {"text": text})
    assert typed.context["phrase"] == ("Ameaça de morte" if urgent else "")

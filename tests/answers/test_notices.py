from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from petitions.answers import acknowledgement, appeals, codes, notices, replies
from petitions.answers.models import Kind, Message, Status
from petitions.inbox import receiving
from petitions.lib.dates import format_date
from petitions.lib.errors import Conflict, Refusal
from petitions.office.actors import CITIZEN, SYSTEM
from petitions.office.models import Area, AuditEntry, Role, Unit
from petitions.records import history
from petitions.records.closing import ClosingReason
from petitions.records.models import Addition, Alert, Channel, Identity, Outcome, Petition, Source, State
from petitions.review import decisions, labelling, queue
from petitions.review.labelling import Choice
from petitions.routing import forwarding
from petitions.screening import alerts
from tests.conftest import pass_screening


def in_days(days):
    return timezone.localdate() + timedelta(days)


def test_a_closing_is_sent_once_with_its_reason_and_recorded_with_ten_days(petition, close, later):
    close(petition, ClosingReason.HANDLED)
    assert petition.outcome == Outcome.NOT_OURS
    assert later(minutes=9) == []
    (message,) = later(minutes=2)
    assert "já estão sendo investigados" in message.body and format_date(in_days(10)) in message.body
    notice = notices.current(petition)
    assert (notice.status, notice.until) == (Status.SENT, in_days(10))
    assert history.events(petition).last().action == "petition.closing_notified"
    assert later() == []


def test_the_reason_is_the_outcome_unless_one_is_given(petition, prosecutor):
    with pytest.raises(Refusal):
        Choice(outcome=Outcome.GUIDANCE, reason=ClosingReason.HANDLED)
    decision = decisions.decide(prosecutor, petition.pk, 0, Choice(outcome=Outcome.NOT_OURS))
    assert decision.closing_reason == ClosingReason.NOT_OURS
    with pytest.raises(Conflict):  # which is no retry
        decisions.decide(prosecutor, petition.pk, 0, Choice(reason=ClosingReason.HANDLED))


def test_a_quick_undo_is_never_announced(petition, close, later, prosecutor, visit):
    decision = close(petition)
    assert "foi encerrado" not in visit(petition).text
    later(minutes=9)
    decisions.undo(prosecutor, petition.pk, decision.pk)
    close(petition, ClosingReason.GUIDANCE)
    assert later(minutes=9) == []
    (message,) = later(minutes=2)
    assert "orientação" in message.body and "substitui" not in message.body


def test_a_notice_that_was_sent_is_corrected(petition, close, later, prosecutor):
    decision = close(petition)
    later()
    decisions.undo(prosecutor, petition.pk, decision.pk)
    decision = close(petition)
    assert later() == []  # it is as the citizen was told
    decisions.undo(prosecutor, petition.pk, decision.pk)
    assert "não vale mais" in later()[0].body
    close(petition)
    assert "foi encerrado" in later()[0].body


def test_a_notice_that_was_held_back_needs_no_correction(filed, close, later, prosecutor):
    petition = filed(secret=True)
    decision = close(petition)
    later()
    (notice,) = notices.to_deliver(prosecutor)
    decisions.undo(prosecutor, petition.pk, decision.pk)
    with pytest.raises(Conflict):
        notices.record_delivery(prosecutor, petition.pk, notice.pk, Status.IN_PERSON)
    later()
    assert not notices.to_deliver(prosecutor).exists()


def test_forwarding_says_where_it_went(petition, rule, other_unit, decide, later, receiver, prosecutor):
    rule(other_unit, area="HEA")
    decide(petition)
    assert other_unit.name in later()[0].body
    receiving.return_to_sender(receiver, petition.pk, "Não é nosso.")
    assert "não vale mais" in later()[0].body
    rule("Defensoria Pública", area="CIV", outside=True)
    decide(petition, "CIV")
    assert "Defensoria Pública" in later()[0].body
    receiving.record_hand_off(prosecutor, petition.pk)
    assert later() == []


def test_automatic_forwarding_is_announced_like_any_other(petition, rule, other_unit, later):
    rule(other_unit, area="HEA")
    labelling.record(SYSTEM, petition, Choice(Area.objects.get(pk="HEA")), Source.AUTOMATIC, validates=True)
    forwarding.dispatch(SYSTEM, petition)
    assert other_unit.name in later()[0].body


def test_a_blind_decision_is_announced_only_with_its_destination(
    filed, rule, other_unit, decide, later, prosecutor
):
    rule(other_unit, area="HEA")
    petition = filed(blind=True)
    later()
    decide(petition)
    assert later() == []
    decisions.confirm_destination(prosecutor, petition.pk)
    assert len(later()) == 1


def test_staff_print_and_record_what_mail_cannot_give(
    filed, close, later, clerk, client_for, make_user, other_unit
):
    petition = filed(contact="41 99999-0000", name="Zuleica Braga")
    close(petition)
    close(filed(identity=Identity.ANONYMOUS))
    later()
    later(days=3)
    (notice,) = notices.to_deliver(clerk)
    assert notice.until is None
    client, where = client_for(clerk), [petition.pk, notice.pk]
    assert reverse("notice", args=where) in client.get(reverse("answers")).text
    paper = client.get(reverse("notice", args=where)).text
    assert "em até 10 dias" in paper and "Zuleica" not in paper

    outsider = client_for(make_user(Role.PROSECUTOR, units=[other_unit]))
    assert outsider.get(reverse("notice", args=where)).status_code == 404
    deliver = reverse("notice_delivered", args=where)
    assert outsider.post(deliver, {"how": "posted"}).status_code == 404
    assert client.post(deliver, {"how": "posted", "day": in_days(1)}).status_code == 409
    for _retry in range(2):
        assert client.post(deliver, {"how": "posted", "day": in_days(-1)}).status_code == 302
    assert notices.current(petition).until == in_days(9)
    assert not notices.to_deliver(clerk).exists()


def test_a_notice_handed_over_at_once_is_not_mailed_too(petition, close, later, clerk):
    close(petition)
    notice = notices.prepare(clerk, petition.pk)
    notices.record_delivery(clerk, petition.pk, notice.pk, Status.IN_PERSON)
    assert later() == []


def test_a_bounced_notice_does_not_count(petition, close, later, clerk):
    close(petition)
    (message,) = later()
    assert not replies.bounced(["<other@x.example>"])
    assert replies.bounced([message.extra_headers["Message-ID"]])
    (notice,) = notices.to_deliver(clerk)
    assert (notice.given, notice.until) == (None, None)
    assert later() == []


def test_an_appeal_reopens_and_a_second_closing_is_announced_too(petition, close, later, visit, prosecutor):
    close(petition)
    later()
    later(days=10)
    for _retry in range(2):
        assert "recurso está" in visit(petition, act="appeal", part=petition.pk, text="Falta remédio ainda.").text
    assert (petition.state, petition.outcome, petition.due) == (State.WAITING, "", in_days(3))
    assert petition.additions.get().kind == Addition.Kind.APPEAL
    assert queue.claim_next(prosecutor) == petition
    pass_screening(petition)
    assert later() == []
    decision = close(petition)
    decisions.undo(prosecutor, petition.pk, decision.pk)
    petition.refresh_from_db()
    assert petition.outcome == ""
    close(petition)
    (message,) = later()
    assert "foi encerrado" in message.body and "substitui" not in message.body


def test_an_appeal_leaves_earlier_notices_as_given(petition, close, later, unit):
    earlier = Message.objects.create(
        petition=petition, kind=Kind.FORWARDING, unit=unit, status=Status.SENT, given=timezone.now()
    )
    close(petition)
    later()
    appeals.appeal(petition, "Falta remédio ainda.")
    later()
    earlier.refresh_from_db()
    assert earlier.status == Status.SENT


def test_an_appeal_to_a_unit_that_has_closed_reaches_another(petition, close, unit, other_unit, make_user):
    close(petition)
    colleague = make_user(Role.PROSECUTOR, units=[other_unit])
    Unit.objects.filter(pk=unit.pk).update(active=False)
    appeals.appeal(petition, "Falta remédio ainda.")
    assert queue.claim_next(colleague) == petition


def test_a_clerk_records_an_appeal_while_the_units_prosecutor_is_away(
    petition, close, clerk, prosecutor, make_user, receiver, client_for
):
    close(petition)
    prosecutor.absent_until = timezone.localdate()
    prosecutor.save()
    url = reverse("answer_act", args=[petition.pk, "appeal"])
    form = {"text": "Falta remédio ainda.", "day": timezone.localdate()}
    assert "Recurso registrado" in client_for(make_user(Role.CLERK)).post(url, form, follow=True).text
    assert queue.claim_next(receiver) == petition


def test_an_urgent_appeal_alerts_only_where_it_ends_up(petition, close, clerk, prosecutor, receiver):
    close(petition)
    Petition.objects.update(urgent=True)
    prosecutor.absent_until = timezone.localdate()
    prosecutor.save()
    appeals.appeal(Petition.objects.get(pk=petition.pk), "Falta remédio ainda.")
    assert [alert.user for alert in Alert.objects.all()] == [receiver]
    assert AuditEntry.objects.filter(action=alerts.ALERTED).count() == 1


def test_someone_taken_for_a_robot_gets_the_code_on_confirming_the_address(filed, later):
    petition = filed(channel=Channel.EMAIL, confirmed=False, acknowledge=False)
    acknowledgement.confirm(CITIZEN, codes.correspondence_of(petition))
    (message,) = later()
    assert petition.code in message.body


def test_only_a_prosecutor_takes_a_late_appeal(petition, close, later, visit, clerk, prosecutor):
    close(petition)
    later()
    later(days=11)
    page = visit(petition, act="appeal", part=petition.pk, text="Falta remédio ainda.").text
    assert "terminou em" in page and "Falta remédio ainda." in page and petition.state == State.CLOSED
    with pytest.raises(Refusal):
        appeals.record(clerk, petition.pk, "Discorda.")
    appeals.record(prosecutor, petition.pk, "Discorda.")
    with pytest.raises(Conflict):
        appeals.record(clerk, petition.pk, "Outro texto.", in_days(-1))


def test_what_comes_after_a_decision_is_listed_until_a_prosecutor_reads_it(
    petition, close, clerk, prosecutor, client_for
):
    close(petition)
    addition = replies.receive(petition, "Não concordo.", by_mail=True)
    pass_screening(petition)
    client_for(clerk).get(petition.get_absolute_url())
    assert list(replies.unread(prosecutor)) == [addition]
    client_for(prosecutor).get(petition.get_absolute_url())
    assert not replies.unread(prosecutor).exists()

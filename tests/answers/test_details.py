from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils import timezone

from petitions.answers import details, replies
from petitions.lib.errors import Conflict, Refusal
from petitions.office.models import Role
from petitions.records import history
from petitions.records.models import State
from petitions.review import queue
from petitions.screening import urgency

QUESTION = "Qual é o nome do remédio?"


def in_days(days):
    return timezone.localdate() + timedelta(days)


@pytest.fixture
def asked(petition, prosecutor):
    details.ask(prosecutor, petition.pk, QUESTION, in_days(5))
    petition.refresh_from_db()
    return petition


def last_act(petition):
    return history.events(petition).last().action


def test_it_waits_out_of_the_queue_with_its_clock_running(asked, prosecutor, later, visit):
    assert queue.claim_next(prosecutor) is None
    assert asked.days_left == 30
    (message,) = later()
    assert "mais informações" in message.body and "remédio" not in message.body
    assert QUESTION in visit(asked).text
    visit(asked, act="add", part=asked.pk, text="É losartana.")
    assert queue.claim_next(prosecutor) == asked
    assert last_act(asked) == details.CAME


def test_it_returns_after_its_last_day_even_if_answers_are_off(asked, switch, later):
    switch(False)
    later(days=5)
    asked.refresh_from_db()
    assert asked.state == State.ASKING
    later(days=1)
    asked.refresh_from_db()
    assert (asked.state, last_act(asked)) == (State.WAITING, details.LAPSED)


def test_an_urgent_petition_never_waits(asked, prosecutor, clerk, later):
    urgency.raise_urgency(clerk, asked.pk)
    later(seconds=1)
    assert queue.claim_next(prosecutor) == asked
    with pytest.raises(Refusal):
        details.ask(prosecutor, asked.pk, QUESTION, in_days(5))


def test_a_request_taken_back_at_once_is_not_sent(asked, prosecutor, later):
    for _retry in range(2):
        details.stop_waiting(prosecutor, asked.pk)
    assert later() == []


def test_details_given_at_the_counter_end_the_wait(asked, clerk):
    replies.record(clerk, asked.pk, "É losartana.")
    assert last_act(asked) == details.CAME


def test_who_can_ask_and_when(petition, prosecutor, clerk, receiver, make_user):
    for user, error in [(clerk, PermissionDenied), (receiver, Http404)]:
        with pytest.raises(error):
            details.ask(user, petition.pk, QUESTION, in_days(5))
    for question, days, revision in [(" ", 5, 0), (QUESTION, 0, 0), (QUESTION, 61, 0), (QUESTION, 5, 7)]:
        with pytest.raises(Refusal):
            details.ask(prosecutor, petition.pk, question, in_days(days), revision)
    for _retry in range(2):
        details.ask(prosecutor, petition.pk, QUESTION, in_days(5), 0)
    with pytest.raises(Conflict):
        details.ask(make_user(Role.PROSECUTOR), petition.pk, QUESTION, in_days(5))
    assert petition.messages.filter(kind="details").count() == 1

import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from petitions.answers import acknowledgement, configuration, tasks
from petitions.answers.models import AnswerSettings, Message
from petitions.records.closing import ClosingReason
from petitions.records.models import Channel
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.web.answers import citizen

ADDRESS = "zuleica@correio.example"


@pytest.fixture(autouse=True)
def forget_wrong_codes():
    citizen.AT_ANY.values.clear()
    citizen.AT_ONE_PROTOCOL.values.clear()


@pytest.fixture
def switch(administrator, settings):
    settings.MAIL_IS_SET_UP = True

    def to(enabled, reply_to=""):
        config = AnswerSettings.get()
        config.enabled, config.reply_to = enabled, reply_to
        configuration.save_settings(administrator, config)

    return to


@pytest.fixture
def answering(switch):
    switch(True)


@pytest.fixture
def later(time_machine, mailoutbox):
    """Let time pass and the worker run. Returns the mail that it sent. By default, a quick undo is too late."""

    def work(**passed):
        time_machine.move_to(timezone.now() + timedelta(**passed or {"minutes": 11}))
        before = len(mailoutbox)
        tasks.end_waits()
        tasks.answer_citizens()
        if Message.objects.filter(send_at__lte=timezone.now()).exists():  # the job sends itself again
            tasks.answer_citizens()
        return mailoutbox[before:]

    return work


@pytest.fixture
def filed(answering, make_petition):
    """A petition with a correspondence, whose code is `petition.code`."""

    def file(*, safe_to_write=False, confirmed=True, acknowledge=True, **fields):
        petition = make_petition(**{"contact": ADDRESS, "channel": Channel.WEB} | fields)
        petition.code = acknowledgement.open_correspondence(
            petition, safe_to_write=safe_to_write, confirmed=confirmed, acknowledge=acknowledge
        )
        return petition

    return file


@pytest.fixture
def petition(filed):
    """Its citizen has a confirmed address, and no acknowledgement is on its way."""
    return filed(acknowledge=False)


@pytest.fixture
def close(prosecutor):
    def with_reason(petition, reason=ClosingReason.NOT_OURS):
        petition.refresh_from_db()
        decision = decisions.decide(prosecutor, petition.pk, petition.revision, Choice(reason=reason))
        petition.refresh_from_db()
        return decision

    return with_reason


@pytest.fixture
def visit(client):
    def status_page(petition, **fields):
        response = client.post(reverse("citizen_status"), {"protocol": petition, "code": petition.code} | fields)
        petition.refresh_from_db()
        return response

    return status_page


def link_in(message):
    return re.search(r"/cidadao/\S+", message.body)[0]

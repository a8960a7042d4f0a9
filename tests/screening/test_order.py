"""What the workers do first. Each call of a job is one turn, so no clock is needed."""

from threading import Event
from unittest.mock import Mock

import pytest

from petitions.jobs.queues import SHORT, backlog
from petitions.records.models import Channel, Petition, State
from petitions.screening import alerts, tasks
from petitions.suggestions import tasks as scoring_tasks
from petitions.suggestions.models import ModelVersion, Serving
from tests.conftest import ACCOUNT
from tests.screening.test_urgency import LAY_THREAT, told


@pytest.fixture
def add(unit):
    def unscreened(count, text=ACCOUNT, **fields):
        rows = [Petition(text=text, channel=Channel.PHONE, unit=unit, **fields) for _ in range(count)]
        Petition.objects.bulk_create(rows)

    return unscreened


def test_one_turn_reaches_a_new_threat_behind_a_burst_and_among_imports(add, make_petition, prosecutor):
    add(2 * tasks.BATCH, state=State.HISTORY, batch=1)
    add(2 * tasks.BATCH)
    threat = make_petition(LAY_THREAT, screened=False)
    add(2 * tasks.BATCH, batch=2)
    assert not threat.urgent

    tasks.screen_petitions()

    assert told() == {prosecutor.username}
    assert Petition.objects.filter(screened=True).count() == tasks.BATCH


def test_a_threat_is_flagged_and_mailed_while_every_message_is_still_queued(
    add, prosecutor, settings, tmp_path, monkeypatch, mailoutbox, django_capture_on_commit_callbacks
):
    settings.QUEUE_FOLDER, settings.MAIL_IS_SET_UP = tmp_path, True
    for _ in range(20):
        tasks.screen_petitions.apply_async()
    queued = backlog(SHORT)
    add(1, LAY_THREAT)
    # This is the short worker, but its threads are the test's own, which alone sees these rows.
    monkeypatch.setattr("petitions.jobs.queues.close_old_connections", lambda: None)
    monkeypatch.setattr(alerts.mail_alerts, "is_local", True)
    monkeypatch.setattr(alerts.mail_alerts, "thread", Mock(submit=lambda run, *arguments: run(*arguments)))

    with django_capture_on_commit_callbacks(execute=True):
        tasks.screen_petitions.poll(
            tasks.screen_petitions.polled, until=Mock(Event, wait=Mock(side_effect=[False, True]))
        )

    assert [message.to for message in mailoutbox] == [[prosecutor.email]]
    assert backlog(SHORT) >= queued >= 20


def test_live_imports_come_next_and_history_is_the_long_workers(add, prosecutor):
    add(1, LAY_THREAT, state=State.HISTORY, batch=1)
    add(1, LAY_THREAT, batch=2)

    tasks.screen_petitions()
    tasks.screen_petitions()
    assert Petition.objects.get(screened=True).batch == 2
    tasks.screen_history()

    assert not Petition.objects.filter(screened=False).exists()
    assert Petition.objects.get(urgent=True).batch == 2


def test_scoring_gives_way_until_new_petitions_are_screened(add, monkeypatch):
    Serving(pk=1, version=ModelVersion.objects.create()).save()
    batches = []
    monkeypatch.setattr(scoring_tasks, "load_model", lambda: None)
    monkeypatch.setattr(scoring_tasks, "score", lambda batch, explain: batches.append(len(batch)))
    add(tasks.BATCH + 1)

    for scored in ([], [8]):
        tasks.screen_petitions()
        scoring_tasks.score_waiting_petitions()
        assert batches == scored

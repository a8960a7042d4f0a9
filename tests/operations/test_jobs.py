import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from celery import current_app
from django.conf import settings as django_settings

from petitions.config.celery import LONGEST_BACKLOG, Scheduler, find_jobs
from petitions.config.paths import PACKAGE
from petitions.jobs import tasks
from petitions.jobs.models import Failure
from petitions.jobs.queues import LIVE, QUEUES, SHORT, backlog, call, enqueue, job

rounds = []


@job(SHORT, every=1)
def sweep():
    rounds.append("swept")


@job(SHORT)
def stumble(text):
    raise ValueError(text)


@job(LIVE, ignore_result=False)
def echo(text):
    return text


@pytest.fixture(autouse=True)
def queues(settings, tmp_path):
    settings.QUEUE_FOLDER = tmp_path
    rounds.clear()
    return tmp_path


def take_all(queue):
    with current_app.connection_for_read() as connection:
        return list(iter(lambda: connection.default_channel.basic_get(queue, no_ack=True), None))


def deliver(task, message):
    task.push_request(called_directly=False, **message.headers)
    try:
        task()
    finally:
        task.pop_request()


def test_workers_import_every_job_and_each_has_a_worker():
    declaring = [path for path in PACKAGE.rglob("*.py") if b"\n@job(" in path.read_bytes()]
    modules = {".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in declaring}
    assert modules == set(django_settings.CELERY_IMPORTS)
    assert {job.queue_name for job in find_jobs()} == set(QUEUES)


def test_competing_workers_take_each_message_once_and_leave_no_file(queues):
    for number in range(200):
        stumble.apply_async([number])
    with ThreadPoolExecutor(4) as workers:
        shares = [[m.payload[0][0] for m in taken] for taken in workers.map(take_all, [SHORT] * 4)]
    assert sorted(number for share in shares for number in share) == list(range(200))
    assert all(share == sorted(share) for share in shares)
    assert [path for path in queues.rglob("*") if path.is_file()] == []


def test_one_round_of_a_sweeper_answers_all_earlier_calls(monkeypatch):
    monkeypatch.setattr("petitions.jobs.queues.close_old_connections", lambda: None)
    for _ in range(3):
        sweep.apply_async()
    for message in take_all(SHORT):
        deliver(sweep, message)
    assert rounds == ["swept"]

    sweep.apply_async()
    deliver(sweep, *take_all(SHORT))
    assert rounds == ["swept", "swept"]


def test_beat_does_not_fill_the_queue_of_a_missing_worker():
    scheduler = Scheduler(current_app)
    entry = scheduler.Entry(task=sweep.name, schedule=1)
    for _ in range(LONGEST_BACKLOG + 20):
        scheduler.apply_entry(entry)
    assert backlog(SHORT) == LONGEST_BACKLOG


def test_a_broken_broker_stops_no_save(transactional_db, caplog):
    django_settings.QUEUE_FOLDER.joinpath(SHORT).write_text("a file in the folder's place")
    enqueue(sweep)
    assert "Could not send" in caplog.text


def test_an_unanswered_question_gives_none():
    assert call(echo, "texto", seconds=0.02) is None


def test_results_that_nobody_fetched_are_removed(db, queues):
    current_app.backend.mark_as_done("late", "answer")
    (late,) = queues.glob("results/*")
    os.utime(late, (0, time.time() - 120))
    current_app.backend.mark_as_done("awaited", "answer")
    tasks.tidy_up()
    assert [path.name for path in queues.glob("results/*")] == ["celery-task-meta-awaited"]


def test_failures_are_counted_without_their_message(db):
    stumble.apply(["meu vizinho"])
    stumble.apply(["minha filha"])
    assert list(Failure.objects.values_list("job", "error", "count")) == [(stumble.name, "ValueError", 2)]

import os
import runpy
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock, patch

import pytest
from celery import Celery, current_app
from django.conf import settings as django_settings
from django.db import OperationalError
from django.utils import timezone

from petitions.config.celery import MAX_BACKLOG, Scheduler, find_jobs
from petitions.config.paths import PACKAGE
from petitions.jobs import tasks
from petitions.jobs.models import Failure, Heartbeat
from petitions.jobs.queues import LIVE, QUEUES, SHORT, Poll, backlog, call, enqueue, job
from tests.servers import Redis, free_port

rounds = []


class TlsRedis(Redis):
    """With a second port for TLS, and a certificate that it signed itself."""

    def prepare(self):
        self.tls_port = free_port()
        self.tls_url = f"rediss://:{self.password}@127.0.0.1:{self.tls_port}/0"
        request = "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=redis"
        command = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def command(self):
        options = f"--tls-port {self.tls_port} --tls-cert-file cert --tls-key-file key --tls-auth-clients no"
        return [*super().command(), *options.split()]


@job(SHORT, every=1)
def periodic():
    rounds.append("ran")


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
    assert {"petitions.screening.alerts", "petitions.intake.reading"} < set(django_settings.CELERY_IMPORTS)
    assert {job.queue_name for job in find_jobs()} == set(QUEUES)


def test_competing_workers_take_each_message_once_and_leave_no_file(queues):
    for number in range(200):
        stumble.apply_async([number])
    with ThreadPoolExecutor(4) as workers:
        shares = [[m.payload[0][0] for m in taken] for taken in workers.map(take_all, [SHORT] * 4)]
    assert sorted(number for share in shares for number in share) == list(range(200))
    assert all(share == sorted(share) for share in shares)
    assert [path for path in queues.rglob("*") if path.is_file()] == []


def test_one_run_of_a_periodic_job_serves_all_earlier_messages(monkeypatch):
    monkeypatch.setattr("petitions.jobs.queues.close_old_connections", lambda: None)
    for _ in range(3):
        periodic.apply_async()
    for message in take_all(SHORT):
        deliver(periodic, message)
    assert rounds == ["ran"]

    periodic.apply_async()
    deliver(periodic, *take_all(SHORT))
    assert rounds == ["ran", "ran"]


def test_beat_stops_at_a_long_backlog_only_while_the_worker_is_missing(transactional_db):
    scheduler = Scheduler(current_app)
    entry = scheduler.Entry(task=periodic.name, schedule=1)
    for _ in range(MAX_BACKLOG + 20):
        scheduler.apply_entry(entry)
    assert backlog(SHORT) == MAX_BACKLOG

    Heartbeat.objects.create(worker="servidor:1", queue=SHORT, seen=timezone.now())
    scheduler.apply_entry(entry)
    assert backlog(SHORT) == MAX_BACKLOG + 1


def test_the_folder_is_not_listed_again_for_each_message():
    for number in range(50):
        stumble.apply_async([number])
    with patch("os.listdir", wraps=os.listdir) as listdir:
        assert len(take_all(SHORT)) == 50
    assert listdir.call_count == 2


@pytest.mark.once
def test_rediss_serves_both_tasks_and_results_and_checks_the_certificate(tmp_path, monkeypatch):
    def connect(url):
        monkeypatch.setenv("CELERY_BROKER_URL", url)
        app = Celery(set_as_current=False, fixups=[])
        app.config_from_object(runpy.run_path(PACKAGE / "config/settings/workers.py"), namespace="CELERY")
        return app

    with TlsRedis() as server:
        trusting = f"{server.tls_url}?ssl_ca_certs={server.folder}/cert"
        with connect(trusting) as app:
            with app.connection() as broker:
                assert broker.default_channel.client.ping()
            assert app.backend.client.ping()
        for url in (server.tls_url, trusting.replace("127.0.0.1", "localhost")):
            with connect(url) as app:
                for attempt in (app.connection().connect, app.backend.client.ping):
                    with pytest.raises(Exception, match="CERTIFICATE_VERIFY_FAILED"):
                        attempt()


def test_a_broken_broker_stops_no_save(transactional_db, caplog):
    django_settings.QUEUE_FOLDER.joinpath(SHORT).write_text("a file in the folder's place")
    enqueue(periodic)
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


@pytest.mark.parametrize(("found", "runs"), [([], 0), ([1], 1), (OperationalError(), 1)])
def test_a_polled_job_runs_if_it_has_work_or_the_database_does_not_say(found, runs):
    once, job = Mock(wait=Mock(side_effect=[False, True])), tasks.tidy_up
    with patch.object(job, "_coalesce") as run:
        job.poll(Poll(0, Mock(side_effect=[found])), once)
    assert run.call_count == runs

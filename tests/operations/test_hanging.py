"""A worker that has stopped advancing must not pass for a healthy one."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

from petitions.jobs import heartbeats, tasks
from petitions.jobs.queues import SHORT

HANGING_WORKER = """
import datetime, threading
from petitions.config import cli

cli.set_up(migrating=True)
from petitions.config import celery
from petitions.jobs import heartbeats, queues

@queues.job(queues.SHORT, name="hang")
def hang():
    threading.Event().wait()

hang.apply_async()
celery.find_jobs = list
heartbeats.WATCHDOG_SECONDS[queues.SHORT], heartbeats.HEARTBEAT_TIMEOUT = 1, datetime.timedelta(seconds=1)
celery.run_worker(queues.SHORT)
"""


def test_a_hung_worker_withdraws_its_heartbeat_and_exits(installation):
    worker = subprocess.run(
        [sys.executable, "-c", HANGING_WORKER],
        env=installation.environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert worker.returncode == os.EX_SOFTWARE, worker.stderr
    with closing(sqlite3.connect(installation.home / "triagem.sqlite3")) as database:
        assert database.execute("SELECT * FROM jobs_heartbeat").fetchall() == []
        assert database.execute("SELECT job, error FROM jobs_failure").fetchall() == [("hang", "TimeoutError")]


def test_an_idle_worker_is_hung_only_if_tasks_wait_for_it(settings, tmp_path, monkeypatch):
    settings.QUEUE_FOLDER = tmp_path
    monkeypatch.setitem(heartbeats.WATCHDOG_SECONDS, SHORT, 0)
    monkeypatch.setattr(heartbeats, "_advanced", {})
    heartbeats.advance()
    assert not heartbeats._is_hung(SHORT)
    tasks.tidy_up.apply_async()
    assert heartbeats._is_hung(SHORT)


def test_a_threaded_job_is_watched_only_while_it_runs(settings, tmp_path, monkeypatch):
    settings.QUEUE_FOLDER = tmp_path
    monkeypatch.setitem(heartbeats.WATCHDOG_SECONDS, SHORT, 0)
    monkeypatch.setattr(heartbeats, "_advanced", {})
    monkeypatch.setattr(tasks.tidy_up, "run", lambda: heartbeats._is_hung(SHORT))
    assert tasks.tidy_up.thread.submit(tasks.tidy_up.apply).result().result is True
    assert not heartbeats._is_hung(SHORT)

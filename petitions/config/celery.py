"""The Celery app, its workers and its scheduler."""

import logging
import os
import signal
import threading
from datetime import UTC, datetime
from typing import Any

from celery import Celery, beat, signals
from celery.worker import state
from django.db import Error, close_old_connections
from kombu.transport import TRANSPORT_ALIASES

from petitions.config.logs import describe
from petitions.jobs import heartbeats
from petitions.jobs.models import Failure, Heartbeat
from petitions.jobs.queues import LIVE, Job, backlog

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
MAX_BACKLOG = 200  # for a queue with no worker, which would otherwise grow as long as that lasts

logger = logging.getLogger(__name__)

# Celery's Django fix-up would reconnect to the database for every task; `Job` does so only when it must.
app = Celery("triagem", fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
TRANSPORT_ALIASES["folders"] = "petitions.jobs.file_broker:Transport"


def find_jobs() -> list[Job]:
    app.loader.import_default_modules()
    return [task for task in app.tasks.values() if isinstance(task, Job)]


def run_worker(queue: str) -> None:
    stopped = threading.Event()
    for job in find_jobs():
        job.is_local = job.queue_name == queue
        if queue == LIVE and job.is_local and job.every:  # it counts as up only once the model is loaded
            job.apply()

    def when_ready(consumer: Any) -> None:
        heartbeats.start(queue)
        for job in find_jobs():
            if job.is_local and job.polled:
                threading.Thread(target=job.poll, args=[job.polled, stopped], daemon=True).start()

    for number in STOP_SIGNALS:  # the task in hand is finished first
        signal.signal(number, lambda *received: setattr(state, "should_stop", os.EX_OK))
    app.WorkController(
        queues=[queue],
        pool="solo",  # torch hangs after a fork
        concurrency=1,
        ready_callback=when_ready,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()
    stopped.set()
    heartbeats.stop()


def run_beat() -> None:
    # Every periodic job is overdue at start, so whatever a stop interrupted goes on at once.
    long_ago = datetime(2000, 1, 1, tzinfo=UTC)
    app.conf.beat_schedule = {
        job.name: {"task": job.name, "schedule": job.every, "last_run_at": long_ago}
        for job in find_jobs()
        if job.every
    }
    heartbeats.start(heartbeats.BEAT)
    for number in STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    beat.Service(app, scheduler_cls=Scheduler).start()
    heartbeats.stop()


class Scheduler(beat.Scheduler):
    """Keeps no state: schedules that matter across restarts are rows, which the periodic jobs read."""

    producer = None  # each call takes a connection from the pool, which outlives a restart of Redis

    def install_default_entries(self, data: Any) -> None:
        """Results are cleaned up by `tidy_up`."""

    def apply_entry(self, entry: beat.ScheduleEntry, producer: Any = None) -> None:
        heartbeats.advance()
        job = app.tasks[entry.task]
        try:
            close_old_connections()
            if Heartbeat.is_up(job.queue_name) or backlog(job.queue_name) < MAX_BACKLOG:
                job.apply_async(retry=False)
        except Exception as error:
            logger.warning("Could not send %s: %s", job.name, error)


@signals.task_failure.connect
def record_failure(sender: Job, exception: Exception, **details: Any) -> None:
    try:
        Failure.record(sender.name, describe(exception))
    except Error as error:
        logger.warning("Could not record that %s failed: %s", sender.name, error)

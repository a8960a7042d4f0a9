"""Each worker says every few seconds that it is alive, from a thread, so that it does so while busy too.

That thread would outlive a hang, so it is also the watchdog: it ends a process that has stopped advancing.
Whatever supervises the process then starts another, and the periodic jobs find what was left.
"""

import faulthandler
import logging
import os
import socket
import threading
import time
from contextlib import suppress
from typing import Any

from celery import signals
from celery.worker import state
from django.db import Error, close_old_connections
from django.utils import timezone

from petitions.jobs.models import HEARTBEAT_TIMEOUT, Failure, Heartbeat
from petitions.jobs.queues import LIVE, LONG, QUEUES, SHORT, backlog

BEAT = "beat"  # the scheduler consumes no queue, and reports under this name
# Seconds without advancing. One step may be loading a model, or reading a file of a million rows.
WATCHDOG_SECONDS = {LIVE: 120, SHORT: 300, LONG: 900, BEAT: 120}

logger = logging.getLogger(__name__)
_advanced: dict[threading.Thread, float] = {}  # for the main thread, and each that is running a threaded job


@signals.task_prerun.connect
def advance(**signal: Any) -> None:
    """Reset this thread's watchdog. A long task calls this between its steps."""
    _advanced[threading.current_thread()] = time.monotonic()


@signals.task_postrun.connect
def _finish(**signal: Any) -> None:
    advance()
    if threading.current_thread() is not threading.main_thread():
        del _advanced[threading.current_thread()]


def start(queue: str) -> None:
    advance()
    threading.Thread(target=_keep_beating, args=[queue], daemon=True).start()


def stop() -> None:
    Heartbeat.objects.filter(worker=_name()).delete()


def missing() -> list[str]:
    """Those of the workers and beat that are not running."""
    heard = set(Heartbeat.recent().values_list("queue", flat=True))
    return [name for name in (*QUEUES, BEAT) if name not in heard]


def forget_this_machine() -> None:
    """Workers that were killed a moment ago must not pass for those now starting."""
    Heartbeat.objects.filter(worker__startswith=f"{socket.gethostname()}:").delete()


def _name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def _keep_beating(queue: str) -> None:
    while not _is_hung(queue):
        try:
            close_old_connections()
            if not Heartbeat.objects.filter(worker=_name(), queue=queue).update(seen=timezone.now()):
                Heartbeat.objects.create(worker=_name(), queue=queue, seen=timezone.now())
        except Error as error:
            logger.warning("Could not record a heartbeat: %s", error)
        time.sleep(HEARTBEAT_TIMEOUT.total_seconds() / 4)
    _end_process(queue)


def _is_hung(queue: str) -> bool:
    main, since = threading.main_thread(), time.monotonic() - WATCHDOG_SECONDS[queue]
    stalled = {thread for thread, last in _advanced.copy().items() if last < since and thread.is_alive()}
    if stalled != {main}:
        return bool(stalled)
    with suppress(Exception):  # the broker is down, in any of its client's ways, so no task could have come
        if queue == BEAT or state.active_requests or backlog(queue):
            return True
    _advanced[main] = time.monotonic()  # it has merely had nothing to do
    return False


def _end_process(queue: str) -> None:
    try:
        logger.critical("%s made no progress for %s seconds, and is ending", queue, WATCHDOG_SECONDS[queue])
        faulthandler.dump_traceback()  # files and lines, with no values
        Failure.record(next((request.name for request in state.active_requests), queue), "TimeoutError")
        stop()
    finally:
        os._exit(os.EX_SOFTWARE)  # the main thread is in no state to exit

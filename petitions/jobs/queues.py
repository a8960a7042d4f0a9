"""Celery tasks. Work is recorded in the database, so a task is safe to repeat, and safe to lose."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from celery import Task, current_app, shared_task
from django.db import Error, close_old_connections, transaction

LIVE = "live"  # suggestions while someone types
SHORT = "short"  # screening and alerts, then scoring for the review queue
LONG = "long"  # training, imports and bulk scoring
QUEUES = (LIVE, SHORT, LONG)

logger = logging.getLogger(__name__)


class Poll(NamedTuple):
    """An idle office asks this all day, so `pending` is one compiled query. It may find more than the job will."""

    seconds: float
    pending: Callable[[], object]


class Job(Task):
    queue_name: str
    every: float | None
    threaded: bool
    polled: Poll | None = None
    last_started = 0.0
    is_local = False  # whether this process is a worker of its queue

    def __init__(self) -> None:
        self._running = threading.Lock()

    @cached_property
    def thread(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(1, self.name)

    def apply_async(self, *args: Any, **options: Any) -> Any:
        if self.is_local and self.threaded and self.every:  # a message would wait behind all that the broker holds
            return self.thread.submit(self._coalesce, time.time(), self.apply)
        return super().apply_async(*args, queue=self.queue_name, headers={"sent": time.time()}, **options)

    def __call__(self, *args: Any) -> Any:
        if self.request.called_directly or self.request.is_eager:
            return self.run(*args)
        sent = self.request.get("sent")
        if self.threaded:  # `apply` logs and signals a failure, as the worker would have
            self.thread.submit(self._coalesce, sent, lambda: self.apply(args))
            return None
        return self._coalesce(sent, lambda: self.run(*args))

    def poll(self, poll: Poll, until: threading.Event) -> None:
        """Run a periodic job when it has work, whatever the worker and the broker are busy with."""
        while not until.wait(poll.seconds):
            if self.threaded:  # on the job's own connection to the database
                self.thread.submit(self._run_if, poll.pending).result()
            else:
                self._run_if(poll.pending)

    def _run_if(self, pending: Callable[[], object]) -> None:
        with suppress(Error):  # the job then reconnects, or reports it
            if not pending():
                return
        self._coalesce(time.time(), self.apply)

    def _coalesce(self, sent: float, run: Callable[[], Any]) -> Any:
        """One run of a periodic job serves every message sent before it began."""
        with self._running:
            if self.every and sent < self.last_started:
                return None
            self.last_started = time.time()
            close_old_connections()
            return run()


def job(
    queue: str, *, every: float | None = None, threaded: bool = False, **options: Any
) -> Callable[[Callable[..., Any]], Task]:
    """Declare a task.

    With `every`, beat sends it that many seconds apart; it takes no arguments, and finds its work in the database.
    A `threaded` one runs in a thread of its own, so that the worker's other tasks never wait for it.
    With `polled`, its worker also looks for that work by itself, because in a burst the messages queue up.
    """
    return shared_task(base=Job, queue_name=queue, every=every, threaded=threaded, **options)


def enqueue(task: Task, *args: int | str) -> None:
    """Send a task once the transaction commits. If the broker is down, a periodic job finds the work later."""

    def send() -> None:
        try:
            task.apply_async(args, retry=False)
        except Exception as error:
            logger.warning("Could not send %s: %s", task.name, type(error).__name__)

    transaction.on_commit(send)


def call(task: Task, *args: Any, seconds: float) -> Any:
    """Run a task and wait for its result. None means that it failed, or did not answer in time."""
    deadline = time.monotonic() + seconds

    def give_up_in_time() -> None:
        # Celery adds up its intervals and never looks at a clock, so on a busy machine it waits far too long.
        if time.monotonic() > deadline:
            raise TimeoutError

    try:
        result = task.apply_async(args, expires=seconds, retry=False, argsrepr="(hidden)")
        try:
            return result.get(timeout=seconds, interval=0.003, on_interval=give_up_in_time)
        finally:
            result.forget()
    except Exception as error:
        logger.warning("No answer from %s: %s", task.name, type(error).__name__)
        return None


def backlog(queue: str) -> int:
    """How many tasks wait in a queue."""
    with current_app.connection_for_read() as connection:
        return connection.default_channel.queue_declare(queue).message_count

"""Celery tasks. Work is recorded in the database, so a task is safe to repeat, and safe to lose."""

import logging
import time
from collections.abc import Callable
from typing import Any

from celery import Task, current_app, shared_task
from django.db import close_old_connections, transaction

LIVE = "live"  # suggestions while someone types
SHORT = "short"  # alerts, and scoring new petitions ahead of review
LONG = "long"  # training, imports and bulk scoring
QUEUES = (LIVE, SHORT, LONG)

logger = logging.getLogger(__name__)


class Job(Task):
    queue_name: str
    every: float | None
    last_started = 0.0

    def apply_async(self, *args: Any, **options: Any) -> Any:
        return super().apply_async(*args, queue=self.queue_name, headers={"sent": time.time()}, **options)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.request.called_directly or self.request.is_eager:
            return self.run(*args, **kwargs)
        # One round of a sweeper answers every call made before it began, so calls never pile up.
        if self.every and not args and self.request.get("sent") < self.last_started:
            return None
        self.last_started = time.time()
        close_old_connections()
        return self.run(*args, **kwargs)


def job(queue: str, *, every: float | None = None, **options: Any) -> Callable[[Callable[..., Any]], Task]:
    """Declare a task. Beat sends one with `every` that many seconds apart, which makes it a sweeper."""
    return shared_task(base=Job, queue_name=queue, every=every, **options)


def enqueue(task: Task, *args: int | str) -> None:
    """Send a task once the transaction commits. If the broker is down, a sweeper finds the work later."""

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

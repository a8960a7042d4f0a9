"""The database is the truth and the broker only a doorbell: a task is safe to repeat, and safe to lose."""

import logging
from collections.abc import Callable
from typing import Any

from celery import Task, shared_task
from django.db import transaction

LIVE = "live"  # suggestions while someone types
SHORT = "short"  # alerts, and scoring new petitions ahead of review
LONG = "long"  # training, imports and bulk scoring
QUEUES = (LIVE, SHORT, LONG)

logger = logging.getLogger(__name__)


def job(queue: str, *, every: float | None = None, **options: Any) -> Callable[[Callable[..., Any]], Task]:
    """Declare a task. Beat sends one with `every` that many seconds apart, which makes it a sweeper."""
    return shared_task(queue=queue, every=every, **options)


def ring(task: Task, *args: int | str) -> None:
    """Send a task once the transaction commits. If the broker is down, a sweeper finds the work later."""

    def send() -> None:
        try:
            task.apply_async(args, retry=False)
        except Exception as error:
            logger.warning("Could not send %s: %s", task.name, type(error).__name__)

    transaction.on_commit(send)


def ask(task: Task, *args: Any, seconds: float) -> Any:
    """Run a task and wait for its result. None means that it failed, or did not answer in time."""
    try:
        result = task.apply_async(args, expires=seconds, retry=False, argsrepr="(hidden)")
        try:
            return result.get(timeout=seconds, interval=0.003)
        finally:
            result.forget()
    except Exception as error:
        logger.warning("No answer from %s: %s", task.name, type(error).__name__)
        return None

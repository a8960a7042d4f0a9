"""Working through a backlog without holding a worker for long."""

from collections.abc import Callable
from contextlib import suppress

from django.db.models import Model, QuerySet


def run_batch[Row: Model](pending: QuerySet[Row], size: int, work: Callable[[list[Row]], None]) -> bool:
    """Work on the first rows, and return whether there were any.

    The job then enqueues itself again, so other tasks wait for one batch at most.
    """
    if not (batch := list(pending[:size])):
        return False
    try:
        work(batch)
    except Exception:
        for row in batch:  # or one row that always fails would hold up its whole batch for ever
            with suppress(Exception):
                work([row])
        raise
    return True

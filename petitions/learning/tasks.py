import threading
from contextlib import suppress

from django.db.models import QuerySet

from petitions.jobs.queues import LONG, Poll, job
from petitions.learning import retention, runs
from petitions.learning.models import Run
from petitions.learning.runs import scheduling, subprocesses
from petitions.lib.compiled import compiled
from petitions.lib.errors import Conflict
from petitions.office.actors import SYSTEM


@compiled
def _active_run() -> QuerySet[Run, int]:
    return Run.objects.filter(active=True).values_list("pk", flat=True)


@job(LONG, every=15, polled=Poll(2, _active_run))
def start_due_runs() -> None:
    """Start what is due. A thread watches over it, which leaves the worker free for imports."""
    is_fetching = subprocesses.fetch_encoder().poll() is None
    run = runs.active()
    if run is None and (kind := scheduling.next_kind(is_fetching=is_fetching)):
        with suppress(Conflict):
            run = runs.start(SYSTEM, kind)
    if run and runs.claim(run):
        threading.Thread(target=subprocesses.supervise, args=[run], daemon=True).start()


@job(LONG, every=600)
def delete_old_models() -> None:
    retention.mark_erased_text()
    retention.delete_old_files()

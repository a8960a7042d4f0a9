import threading
from contextlib import suppress

from petitions.jobs.queues import LONG, job
from petitions.learning import retention, runs
from petitions.learning.runs import scheduling, subprocesses
from petitions.lib.errors import Conflict
from petitions.office.actors import SYSTEM


@job(LONG, every=2)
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

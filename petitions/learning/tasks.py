import threading
from contextlib import suppress

from petitions.jobs.queues import LONG, job
from petitions.learning import children, planning, runs
from petitions.lib.errors import Conflict
from petitions.office.actors import SYSTEM


@job(LONG, every=2)
def tend_runs() -> None:
    """Start what is due. A thread watches over it, which leaves the worker free for imports."""
    is_fetching = children.fetch_encoder().poll() is None
    run = runs.active()
    if run is None and (kind := planning.next_kind(is_fetching=is_fetching)):
        with suppress(Conflict):
            run = runs.start(SYSTEM, kind)
    if run and runs.claim(run):
        threading.Thread(target=children.supervise, args=[run], daemon=True).start()

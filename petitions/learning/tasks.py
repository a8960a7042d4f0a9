import threading
from contextlib import suppress

from petitions.jobs.queues import LONG, job
from petitions.learning import children, planning, runs
from petitions.office.errors import Conflict


@job(LONG, every=2)
def tend_runs() -> None:
    """Start what is due. A thread watches over it, which leaves the worker free for imports."""
    run = runs.active()
    if run is None and (kind := planning.next_kind()):
        with suppress(Conflict):
            run = runs.start(None, kind)
    if run and runs.claim(run):
        threading.Thread(target=children.supervise, args=[run], daemon=True).start()
    children.fetch_encoder().poll()  # polling reaps it

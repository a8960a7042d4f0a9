from petitions.groups import fingerprints
from petitions.jobs.batches import run_batch
from petitions.jobs.queues import LONG, SHORT, enqueue, job
from petitions.screening import tasks as screening
from petitions.suggestions.models import Serving


@job(SHORT, every=5, threaded=True)
def fingerprint_open_petitions() -> None:
    """After screening and the suggestion, which matter more. The model may also change what the matter is."""
    if screening.is_behind():
        return
    pending = fingerprints.missing().open()
    if Serving.get().is_on:
        pending = pending.filter(scored=True)
    if run_batch(pending.order_by("-urgent", "-priority", "received", "pk"), 16, fingerprints.store):
        enqueue(fingerprint_open_petitions)


@job(LONG, every=60)
def fingerprint_decided_petitions() -> None:
    """For imported history, what an earlier release stored, and petitions decided before their turn came."""
    if screening.unscreened_history().exists():
        return
    pending = fingerprints.missing().filter(matter__isnull=False).order_by("-received", "-pk")
    for kept in (fingerprints.newest(), fingerprints.grouped()):
        if run_batch(pending.filter(kept), 32, fingerprints.store):
            enqueue(fingerprint_decided_petitions)
            return


@job(SHORT, every=300, threaded=True)
def forget_fingerprints() -> None:
    fingerprints.forget_old()
    fingerprints.forget_other_encoders()

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from petitions.groups import fingerprints
from petitions.jobs.batches import run_batch
from petitions.jobs.queues import LONG, SHORT, Poll, enqueue, job
from petitions.lib.compiled import compiled
from petitions.office.models import AuditEntry
from petitions.screening import tasks as screening
from petitions.suggestions.models import Serving

IDLE_AFTER = timedelta(minutes=3)


@compiled
def _last_act() -> QuerySet[AuditEntry, datetime]:
    return AuditEntry.objects.order_by("-pk").values_list("created", flat=True)[:1]


def is_anyone_at_work() -> bool:
    """Looking for a missing fingerprint walks every open petition, so an idle office does it once a minute."""
    return any(moment > timezone.now() - IDLE_AFTER for moment in _last_act())


@job(SHORT, every=60, threaded=True, polled=Poll(5, is_anyone_at_work))
def fingerprint_open_petitions() -> None:
    """After screening and the suggestion, which matter more. The model may also change what the matter is."""
    if screening.is_behind():
        return
    pending = fingerprints.missing(fingerprints.IS_OPEN)
    if Serving.get().is_on:
        pending = pending.filter(scored=True)
    if run_batch(pending.order_by("-urgent", "-priority", "received", "pk"), 16, fingerprints.store):
        enqueue(fingerprint_open_petitions)


@job(LONG, every=60)
def fingerprint_decided_petitions() -> None:
    """For imported history, what an earlier release stored, and petitions decided before their turn came."""
    if screening.unscreened_history().exists():
        return
    for kept in (fingerprints.newest(), fingerprints.grouped()):
        pending = fingerprints.missing(kept).filter(matter__isnull=False).order_by("-received", "-pk")
        if run_batch(pending, 32, fingerprints.store):
            enqueue(fingerprint_decided_petitions)
            return


@job(SHORT, every=300, threaded=True)
def forget_fingerprints() -> None:
    fingerprints.forget_old()
    fingerprints.forget_other_encoders()

"""The order in which petitions are screened: someone may be at the counter, so the newest come first."""

from datetime import timedelta
from functools import partial

from django.utils import timezone

from petitions.jobs.batches import run_batch
from petitions.jobs.queues import LONG, SHORT, enqueue, job
from petitions.records.models import Petition, PetitionQuerySet, State
from petitions.screening import risk

BATCH = 32
_NOT_HISTORY = [state for state in State if state != State.HISTORY]


@job(SHORT, every=5)
def screen_petitions() -> None:
    """Those registered or corrected here, then those imported as live work."""
    screen = partial(risk.screen, model=risk.available_model())  # loaded even if none waits
    imported = _unscreened().filter(state__in=_NOT_HISTORY)
    if run_batch(_registered().order_by("-updated"), BATCH, screen) or run_batch(imported, BATCH, screen):
        enqueue(screen_petitions)


@job(LONG, every=10)
def screen_history() -> None:
    if run_batch(unscreened_history(), 250, risk.screen):
        enqueue(screen_history)


@job(SHORT, every=30, threaded=True)
def encode_risk_examples() -> None:
    if risk.awaits_encoding():
        risk.risk_model()


def is_behind() -> bool:
    """Whether other work should give way. Only for a minute, so that an unreadable text cannot stop it."""
    return _registered().filter(updated__gt=timezone.now() - timedelta(minutes=1)).exists()


def unscreened_history() -> PetitionQuerySet:
    return _unscreened().filter(state=State.HISTORY)


def _registered() -> PetitionQuerySet:
    return _unscreened().filter(batch=None, state__in=_NOT_HISTORY)


def _unscreened() -> PetitionQuerySet:
    return Petition.objects.filter(screened=False).only("text")

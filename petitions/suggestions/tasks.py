import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from django.db.models import Q
from django.utils import timezone

from petitions.jobs.queues import LIVE, LONG, SHORT, enqueue, job
from petitions.records.models import Petition, PetitionQuerySet, State
from petitions.records.models.choices import OPEN
from petitions.screening.risk import risk_model, screen
from petitions.suggestions.models import Serving
from petitions.suggestions.predicting import predict
from petitions.suggestions.scoring import score

TURN_SECONDS = 2  # a sweeper then goes to the back of its queue, so that nothing waits long behind it


@job(LIVE, ignore_result=False)
def suggest(texts: list[str], explain: bool) -> list[dict[str, Any]]:
    return predict(Serving.get(), texts, explain=explain)


@job(LIVE, every=3)
def keep_warm() -> None:
    """Load a new model before anyone has to wait for it."""
    serving = Serving.get()
    if serving.is_on:
        predict(serving, [], explain=False)


@job(SHORT, every=10)
def keep_reader_warm() -> None:
    """Likewise for new petitions. It waits for the first model, which needs the processor more."""
    if Serving.get().is_on:
        risk_model()
        keep_warm()


def screen_and_score() -> None:
    """Wake the workers, once the transaction commits, for petitions that are new or corrected."""
    enqueue(screen_open_petitions)
    enqueue(score_waiting_petitions)


@job(SHORT)
def read_petition(petition_id: int) -> None:
    petition = Petition.objects.filter(pk=petition_id)
    try:
        screen(list(petition.filter(screened=False)))
    finally:
        score(list(petition.filter(scored=False)), explain=True)


@job(SHORT, every=3)
def screen_open_petitions() -> None:
    if _work_through(Petition.objects.open().filter(screened=False), 50, screen):
        enqueue(screen_open_petitions)


@job(SHORT, every=3)
def score_waiting_petitions() -> None:
    """In the order of the queue, so that the next to be reviewed are the first to get highlights."""
    waiting = Petition.objects.filter(state=State.WAITING, scored=False)
    ordered = waiting.order_by("-urgent", "-priority", "received", "pk")
    if Serving.get().is_on and _work_through(ordered, 8, partial(score, explain=True)):
        enqueue(score_waiting_petitions)


@job(LONG, every=5)
def read_history() -> None:
    """Screening comes first, because imported history stays secret until it is done."""
    # The short worker is about to read what has just come in. Racing it would load the models here for nothing.
    just_in = Q(state__in=OPEN, created__gt=timezone.now() - timedelta(minutes=1))
    unscreened = Petition.objects.filter(screened=False).exclude(just_in)
    unscored = Petition.objects.filter(scored=False).exclude(state=State.WAITING)
    if _work_through(unscreened, 250, screen) or (
        Serving.get().is_on and _work_through(unscored, 250, partial(score, explain=False))
    ):
        enqueue(read_history)


def _work_through(pending: PetitionQuerySet, size: int, work: Callable[[list[Petition]], None]) -> bool:
    """Work in batches for one turn, and return whether there may be more."""
    end = time.monotonic() + TURN_SECONDS
    while time.monotonic() < end:
        if not (batch := list(pending.only("text")[:size])):
            return False
        try:
            work(batch)
        except Exception:
            for petition in batch:  # or one that cannot be read would hold up all behind it for ever
                with suppress(Exception):
                    work([petition])
            raise
    return True

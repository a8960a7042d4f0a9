from functools import partial
from typing import Any

from django.db.models import QuerySet

from petitions.jobs.batches import run_batch
from petitions.jobs.queues import LIVE, LONG, SHORT, Poll, enqueue, job
from petitions.lib.compiled import compiled
from petitions.records.models import Petition, State
from petitions.screening import tasks as screening
from petitions.suggestions.models import Serving
from petitions.suggestions.predicting import predict
from petitions.suggestions.scoring import score


@job(LIVE, ignore_result=False)
def suggest(texts: list[str], explain: bool) -> list[dict[str, Any]]:
    return predict(Serving.get(), texts, explain=explain)


@job(LIVE, every=15)
def load_model() -> None:
    """Load a new model before anyone has to wait for it."""
    serving = Serving.get()
    if serving.is_on:
        predict(serving, [], explain=False)


def screen_and_score() -> None:
    """Wake the workers, once the transaction commits, for petitions that are new or corrected."""
    enqueue(screening.screen_petitions)
    enqueue(score_waiting_petitions)


@compiled
def _any_unscored() -> QuerySet[Petition, int]:
    return Petition.objects.filter(state=State.WAITING, scored=False).values_list("pk", flat=True)[:1]


@job(SHORT, every=60, threaded=True, polled=Poll(3, _any_unscored))
def score_waiting_petitions() -> None:
    """In the order of the queue, so that the next to be reviewed are the first to get highlights."""
    if not Serving.get().is_on or screening.is_behind():
        return
    load_model()
    waiting = Petition.objects.filter(state=State.WAITING, scored=False).only("text")
    if run_batch(waiting.order_by("-urgent", "-priority", "received", "pk"), 8, partial(score, explain=True)):
        enqueue(score_waiting_petitions)


@job(LONG, every=15)
def score_history() -> None:
    """Screening comes first, because imported history stays secret until it is done."""
    unscored = Petition.objects.filter(scored=False).exclude(state=State.WAITING).only("text")
    if not Serving.get().is_on or screening.unscreened_history().exists():
        return
    if run_batch(unscored, 250, partial(score, explain=False)):
        enqueue(score_history)

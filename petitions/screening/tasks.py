"""The order in which petitions are screened: someone may be at the counter, so the newest come first."""

from datetime import timedelta

from django.db.models import Exists, Q, QuerySet
from django.utils import timezone

from petitions.jobs.batches import run_batch
from petitions.jobs.queues import LONG, SHORT, Poll, enqueue, job
from petitions.lib.compiled import compiled
from petitions.office.models import Office
from petitions.records.models import Addition, Petition, PetitionQuerySet, ScreeningHold, State
from petitions.screening import alerts, risk

BATCH = 250  # more than can arrive during one turn, or newer petitions would keep passing a threat
_NOT_HISTORY = [state for state in State if state != State.HISTORY]


@compiled
def _anything_to_screen() -> QuerySet[Office, int]:
    petitions = Petition.objects.filter(screened=False, state__in=_NOT_HISTORY)
    kinds = petitions, Addition.objects.filter(screened=False), ScreeningHold.objects.all()
    return Office.objects.filter(Q(*map(Exists, kinds), _connector=Q.OR)).values_list("pk", flat=True)


@job(SHORT, every=60, polled=Poll(1, _anything_to_screen))
def screen_petitions() -> None:
    """Those registered or corrected here, then those imported as live work. Additions get a turn after either."""
    newest, imported = _registered().order_by("-updated"), _unscreened().filter(state__in=_NOT_HISTORY)
    found = run_batch(newest, BATCH, risk.screen) or run_batch(imported, BATCH, risk.screen)
    found |= run_batch(Addition.objects.filter(screened=False).order_by("-pk"), BATCH, risk.screen_additions)
    found |= run_batch(risk.ready_to_release().only("pk"), BATCH, risk.release)
    if found:
        enqueue(alerts.mail_alerts)  # also for what a phrase flagged, whose message may still be queued
        enqueue(screen_petitions)


@job(LONG, every=15)
def screen_history() -> None:
    if run_batch(unscreened_history(), BATCH, risk.screen):
        enqueue(screen_history)


def is_behind() -> bool:
    """Whether other work should give way. Only for a minute, so that an unreadable text cannot stop it."""
    return _registered().filter(updated__gt=timezone.now() - timedelta(minutes=1)).exists()


def unscreened_history() -> PetitionQuerySet:
    return _unscreened().filter(state=State.HISTORY)


def _registered() -> PetitionQuerySet:
    return _unscreened().filter(batch=None, state__in=_NOT_HISTORY)


def _unscreened() -> PetitionQuerySet:
    """By their account."""
    return Petition.objects.filter(screened=False).exclude(pk__in=ScreeningHold.objects.values("pk")).only("text")

"""Starting, following and ending runs. Every change is a conditional UPDATE, so the first to end one wins."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error, IntegrityError, connection, transaction
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.learning.models import Run
from petitions.lib.errors import Conflict
from petitions.office import audit
from petitions.office.actors import Actor, account_of
from petitions.office.models import Role, User
from petitions.suggestions.models import ModelVersion

LEASE = timedelta(seconds=40)
REPORT_SECONDS = 0.5
STALL_SECONDS = 3600  # without progress, after which a run counts as hung

STARTED = audit.action("model.run_started", _("Started a training run"))
CANCELLED = audit.action("model.run_cancelled", _("Cancelled a training run"))

logger = logging.getLogger(__name__)


class Stopped(Exception):
    """The run was cancelled, or its lease expired, while it was being worked on."""


def active() -> Run | None:
    notice_killed()
    return Run.objects.filter(active=True).first()


def active_training() -> Run | None:
    """The run under way, if it is learning from the office's own labels."""
    return run if (run := active()) and run.kind == Run.Kind.TRAINING else None


def notice_killed() -> None:
    for run in Run.objects.filter(active=True, leased_until__lt=timezone.now()):
        end(run, Run.State.KILLED)


def start(actor: Actor, kind: Run.Kind = Run.Kind.TRAINING, *, claimed: bool = False) -> Run:
    """Queue a run for the long worker, unless the caller has `claimed` it to do the work itself."""
    actor.require(Role.ADMINISTRATOR, *([Role.PROSECUTOR] if kind == Run.Kind.LABEL_CHECK else []))
    current = active()
    if current and current.is_starter and kind == Run.Kind.TRAINING:
        end(current, Run.State.KILLED)  # not cancelled, so that it is tried again if this run fails
    try:
        with transaction.atomic():
            run = Run.objects.create(user=account_of(actor), kind=kind)
            audit.record(actor, STARTED, run=run.pk, kind=kind)
            if claimed:
                claim(run)
    except IntegrityError:
        raise Conflict(gettext("Another run is under way. Wait for it to end, or cancel it.")) from None
    return run


def claim(run: Run) -> bool:
    queued = Run.objects.filter(pk=run.pk, state=Run.State.QUEUED)
    return bool(queued.update(state=Run.State.RUNNING, leased_until=timezone.now() + LEASE))


@transaction.atomic
def cancel(user: User, run: Run) -> None:
    user.require(Role.ADMINISTRATOR)
    if end(run, Run.State.CANCELLED):
        audit.record(user, CANCELLED, run=run.pk)


def end(run: Run, state: Run.State, *, error: str = "", version: ModelVersion | None = None) -> bool:
    still_active = Run.objects.filter(pk=run.pk, active=True)
    return bool(still_active.update(active=False, state=state, ended=timezone.now(), error=error, version=version))


def finish(run: Run, version: ModelVersion | None = None) -> None:
    """Call this in the transaction that stores the result, which is rolled back if the run was cancelled."""
    if not end(run, Run.State.DONE, version=version):
        raise Stopped


class Progress:
    """The callback through which work reports how far it is, and learns that it should stop."""

    def __init__(self, run: Run, say: Callable[[str], object] | None = None) -> None:
        """Pages read the row. `say` is for a terminal, and gets a line for each stage and each tenth."""
        self.run, self.say = run, say
        self.written = 0.0

    def __call__(self, stage: str, fraction: float) -> None:
        run = self.run
        if stage != run.stage or time.monotonic() - self.written > REPORT_SECONDS:
            before = run.stage, run.percent // 10
            run.stage, run.fraction, self.written = stage, fraction, time.monotonic()
            if not Run.objects.filter(pk=run.pk, active=True).update(stage=stage, fraction=fraction):
                raise Stopped
            if self.say and (stage, run.percent // 10) != before:
                self.say(f"{run.percent:3}% {run.stage_label}")


@contextmanager
def leased(run: Run, progress: Progress) -> Iterator[None]:
    """Renew the lease from a thread, because one step of training can outlast it. End a run that hangs."""
    over, began = threading.Event(), time.monotonic()

    def renew() -> None:
        while not over.wait(LEASE.total_seconds() / 8):
            try:
                Run.objects.filter(pk=run.pk).update(leased_until=timezone.now() + LEASE)
                if time.monotonic() - max(began, progress.written) > STALL_SECONDS:
                    end(run, Run.State.FAILED, error=gettext("The run made no progress for an hour."))
            except Error as error:
                logger.warning("Could not renew the lease of run %s: %s", run.pk, error)
            finally:
                connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        over.set()

"""Runs that start by themselves: the starter, and retraining on schedule."""

from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.learning import labels
from petitions.learning.models import Report, Run, Schedule
from petitions.ml.models import BLEND, encoder
from petitions.office import audit
from petitions.office.models import Role, User
from petitions.suggestions.models import ModelVersion, Serving

MAX_FAILURES_AN_HOUR = 3
ENCODER_WAIT = timedelta(minutes=2)
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)

RESCHEDULED = audit.action("model.rescheduled", _("Changed the retraining schedule"))


def next_kind(*, is_fetching: bool = False) -> Run.Kind | None:
    """What should start now. This consumes a due scheduled run, so call it only when nothing is running."""
    if not ModelVersion.objects.exists() and _may_try(Run.Kind.STARTER):
        return Run.Kind.STARTER
    if _claim_scheduled_run():
        return Run.Kind.TRAINING
    if _starter_can_improve(is_fetching) and _may_try(Run.Kind.BETTER_STARTER):
        return Run.Kind.BETTER_STARTER
    return None


def unlearned_changes(enough: int) -> int:
    """Changes to the labels since the last retraining read them."""
    last = Run.objects.filter(kind=Run.Kind.TRAINING, state=Run.State.DONE).first()
    return labels.changes_since(last.created if last else LONG_AGO, enough)


@transaction.atomic
def reschedule(user: User, schedule: Schedule) -> None:
    user.require(Role.ADMINISTRATOR)
    schedule.looked = timezone.now()
    audit.save(user, RESCHEDULED, schedule)


def _starter_can_improve(is_fetching: bool) -> bool:
    """The blend replaces the quick starter. It waits a little for the encoder, and is redone if that is late."""
    newest = Report.objects.filter(
        version=ModelVersion.objects.first(), version__is_starter=True, has_encoder=False
    )
    report = newest.filter(version=Serving.get().version).only("members", "version").first()
    if report is None or settings.TRIAGEM_MODEL != BLEND:
        return False
    is_quick = len(report.members) == 1
    has_waited = not is_fetching or timezone.now() - report.version.created > ENCODER_WAIT
    return (is_quick and has_waited) or encoder.cached() is not None


def _may_try(kind: Run.Kind) -> bool:
    tries = Run.objects.filter(kind=kind)
    failures = tries.filter(created__gt=timezone.now() - timedelta(hours=1)).exclude(error="")
    return not tries.filter(state=Run.State.CANCELLED).exists() and failures.count() < MAX_FAILURES_AN_HOUR


def _claim_scheduled_run() -> bool:
    """One that fell due while the app was down is started late."""
    schedule, now = Schedule.get(), timezone.now()
    if schedule.next_turn is None or schedule.next_turn > now:
        return False
    taken = Schedule.objects.filter(looked=schedule.looked).update(looked=now)
    must_forget = Serving.objects.filter(version__has_erased_text=True).exists()
    return bool(taken) and (must_forget or unlearned_changes(schedule.least_changes) >= schedule.least_changes)

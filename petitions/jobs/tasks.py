from datetime import timedelta

from celery import current_app
from django.utils import timezone

from petitions.jobs.models import Failure, Heartbeat
from petitions.jobs.queues import SHORT, job

FAILURES_KEPT = timedelta(days=7)


@job(SHORT, every=60)
def tidy_up() -> None:
    current_app.backend.cleanup()
    Heartbeat.objects.filter(seen__lt=timezone.now() - timedelta(hours=1)).delete()
    Failure.objects.filter(last__lt=timezone.now() - FAILURES_KEPT).delete()

from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from petitions.lib.compiled import compiled

HEARTBEAT_TIMEOUT = timedelta(seconds=20)


class Heartbeat(models.Model):
    """A worker's sign of life. It is a row because a busy solo worker answers no ping."""

    worker = models.CharField(max_length=200)  # host:process
    queue = models.CharField(max_length=20)
    seen = models.DateTimeField()

    @classmethod
    def recent(cls) -> models.QuerySet[Heartbeat]:
        return cls.objects.filter(seen__gte=timezone.now() - HEARTBEAT_TIMEOUT)

    @classmethod
    def is_up(cls, queue: str) -> bool:
        return bool(_heard(queue, timezone.now() - HEARTBEAT_TIMEOUT))


@compiled
def _heard(queue: str, since: datetime) -> models.QuerySet[Heartbeat, int]:
    return Heartbeat.objects.filter(queue=queue, seen__gte=since).values_list("pk", flat=True)


class Failure(models.Model):
    """One way in which a job has failed. The error's message is left out, as it may quote a petition."""

    job = models.CharField(max_length=200)
    error = models.CharField(max_length=200)
    count = models.PositiveIntegerField(default=0)
    last = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-last"]
        constraints = [models.UniqueConstraint(fields=["job", "error"], name="one_row_per_kind_of_failure")]

    @classmethod
    def record(cls, job: str, error: str) -> None:
        failure, _ = cls.objects.get_or_create(job=job, error=error)
        cls.objects.filter(pk=failure.pk).update(count=models.F("count") + 1, last=timezone.now())


class MailFailure(models.Model):
    """Why mail fails, and when to try again. The next message that gets through deletes the row."""

    SERVER = ""

    address = models.CharField(max_length=254, unique=True, blank=True)  # the recipient refused, or SERVER
    error = models.CharField(max_length=300)
    count = models.PositiveIntegerField(default=0)
    since = models.DateTimeField(default=timezone.now)
    retry_at = models.DateTimeField(default=timezone.now)

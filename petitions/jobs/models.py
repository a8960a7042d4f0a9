from datetime import timedelta

from django.db import models
from django.utils import timezone

SILENCE = timedelta(seconds=20)


class Heartbeat(models.Model):
    """A worker's sign of life. It is a row because a busy solo worker answers no ping."""

    worker = models.CharField(max_length=200)
    queue = models.CharField(max_length=20)
    seen = models.DateTimeField()

    @classmethod
    def is_up(cls, queue: str) -> bool:
        return cls.objects.filter(queue=queue, seen__gte=timezone.now() - SILENCE).exists()


class FileChunk(models.Model):
    """A piece of a stored file."""

    name = models.CharField(max_length=255)
    position = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "position"], name="one_chunk_per_position")]

from django.db import models


class FileChunk(models.Model):
    """A piece of a stored file."""

    name = models.CharField(max_length=255)
    position = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "position"], name="one_chunk_per_position")]

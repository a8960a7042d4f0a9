import zlib
from typing import Any

from django.db import models
from django.utils import timezone

from petitions.lib.compiled import compiled
from petitions.office.models import AppendOnly
from petitions.records.models import Petition


class ModelVersion(models.Model):
    """A trained classifier. The row appears once all its files are stored, and outlives them."""

    created = models.DateTimeField(default=timezone.now)
    is_starter = models.BooleanField(default=False)  # it learned from model-written examples alone
    starter_share = models.FloatField(default=0)  # of its training examples
    labels = models.JSONField(default=list)
    files = models.JSONField(default=dict)  # file name -> SHA-256, which is also its name in storage
    has_erased_text = models.BooleanField(default=False)  # it may have learned from a text since erased
    files_deleted = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"v{self.pk}"

    @property
    def is_mostly_starter(self) -> bool:
        return self.is_starter or self.starter_share > 0.5


class Serving(models.Model):
    """Which model is served. There is one row, so a switch is atomic."""

    version = models.ForeignKey(ModelVersion, models.PROTECT, null=True)
    member = models.CharField(max_length=20, blank=True)  # "lstm" or "mfmi" alone; blank for the blend
    enabled = models.BooleanField(default=True)

    @classmethod
    def get(cls) -> Serving:
        return next(iter(cls.objects.select_related("version")), None) or cls(pk=1)

    @classmethod
    def lock(cls) -> Serving:
        return cls.objects.select_for_update().get_or_create(pk=1)[0]

    @classmethod
    def is_enabled(cls) -> bool:
        return all(_enabled())

    @property
    def is_on(self) -> bool:
        return self.enabled and self.version_id is not None


@compiled
def _enabled() -> models.QuerySet[Serving, bool]:
    return Serving.objects.values_list("enabled", flat=True)


class Suggestion(AppendOnly):
    """What a model said of a petition. A newer model adds a row, so what was shown never changes."""

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="suggestions")
    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="suggestions")
    member = models.CharField(max_length=20, blank=True)
    text_checksum = models.BigIntegerField()  # offsets hold only for the text that was scored
    prediction = models.JSONField()  # as `classifier predict` prints it

    @staticmethod
    def checksum(text: str) -> int:
        return zlib.crc32(text.encode())

    @property
    def best(self) -> dict[str, Any] | None:
        """The first suggestion, unless the model abstained."""
        ranked = self.prediction["suggestions"]
        return ranked[0] if ranked and not self.prediction["abstain"] else None

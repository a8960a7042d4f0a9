import zlib
from array import array
from collections.abc import Iterable
from itertools import accumulate, pairwise

from django.db import models

from petitions.ml.labels import Share
from petitions.office.models import User
from petitions.records.models import Petition, Source
from petitions.suggestions.models import ModelVersion

# The source of a label that only a clerk has given, for which the petition's own `source` is still blank.
CLERK = "clerk"
# Given by a prosecutor who had seen nothing of what our models think.
INDEPENDENT = (Source.BLIND, Source.IMPORTED_REVIEWED)


class Report(models.Model):
    """What a version learned from and how it did on held-out petitions. Its figures never change once stored."""

    version = models.OneToOneField(ModelVersion, models.PROTECT, primary_key=True, related_name="report")
    previous = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+")  # live at the time
    has_encoder = models.BooleanField(default=False)
    members = models.JSONField(default=dict)  # name -> share of the blend
    learned_from = models.JSONField(default=dict)  # source -> petitions
    starter_examples = models.PositiveIntegerField(default=0)
    tested_on = models.JSONField(default=dict)  # source -> petitions
    accuracy = models.FloatField(null=True)
    objections = models.JSONField(default=list)  # to promoting it; none means that the version went live
    overruled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    overruled_because = models.TextField(blank=True)
    # What only the version's own page needs: see `learning.training.reporting`.
    details = models.JSONField(default=dict)
    packed_ids = models.BinaryField(default=zlib.compress(b""))

    @property
    def trained_on(self) -> set[int]:
        """The ids of the petitions whose labels it saw."""
        return set(accumulate(array("q", zlib.decompress(self.packed_ids))))

    @staticmethod
    def pack(ids: Iterable[int]) -> bytes:
        gaps = (later - earlier for earlier, later in pairwise([0, *sorted(ids)]))
        return zlib.compress(array("q", gaps).tobytes())

    @property
    def learned_count(self) -> int:
        return sum(self.learned_from.values())

    @property
    def tested_count(self) -> int:
        return sum(self.tested_on.values())

    @property
    def hits(self) -> Share:
        return Share(round((self.accuracy or 0) * self.tested_count), self.tested_count)

    @property
    def is_independent(self) -> bool:
        return bool(self.tested_on) and set(self.tested_on) <= set(INDEPENDENT)

    @property
    def is_held_back(self) -> bool:
        return bool(self.objections) and not self.overruled_because


class HeldOutPrediction(models.Model):
    """A version's answer on one held-out petition. It outlives the petition, if an import is undone."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="predictions")
    petition = models.ForeignKey(Petition, models.SET_NULL, null=True, related_name="+")
    source = models.CharField(max_length=20)
    label = models.CharField(max_length=100)
    answer = models.CharField(max_length=100)
    confidence = models.FloatField()
    abstained = models.BooleanField(default=False)

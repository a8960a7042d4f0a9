import zlib
from array import array
from collections.abc import Iterable
from itertools import accumulate, pairwise

from django.db import models
from django.utils.translation import gettext_lazy as _

from petitions.office.models import User
from petitions.records.models import Petition
from petitions.suggestions.models import ModelVersion


class Origin(models.TextChoices):
    """Where a label comes from, the most trustworthy first."""

    BLIND = "blind", _("Decided blind by a prosecutor")
    REVIEWED = "reviewed", _("Imported, reviewed by prosecutors")
    RECEIVER = "receiver", _("Corrected by the receiving unit")
    SEEN = "seen", _("Decided by a prosecutor who saw the suggestions")
    IMPORTED = "imported", _("Imported, not reviewed")
    CLERK = "clerk", _("Chosen by a clerk")


# Given by a prosecutor who had seen nothing of what our models think.
INDEPENDENT = (Origin.BLIND, Origin.REVIEWED)


class Report(models.Model):
    """What a version learned from, how it did on held-out petitions, and what the gate made of that."""

    version = models.OneToOneField(ModelVersion, models.PROTECT, primary_key=True, related_name="report")
    previous = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+")  # live at the time
    has_encoder = models.BooleanField(default=False)
    members = models.JSONField(default=dict)  # name -> share of the blend
    learned_from = models.JSONField(default=dict)  # origin -> petitions
    starter_examples = models.PositiveIntegerField(default=0)
    tested_on = models.JSONField(default=dict)  # origin -> petitions
    accuracy = models.FloatField(null=True)
    objections = models.JSONField(default=list)  # the gate's; none means that the version went live
    overruled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    overruled_because = models.TextField(blank=True)
    # What only the version's own page needs: see `learning.assessment`.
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
    def is_independent(self) -> bool:
        return bool(self.tested_on) and set(self.tested_on) <= set(INDEPENDENT)

    @property
    def is_held_back(self) -> bool:
        return bool(self.objections) and not self.overruled_because


class Trial(models.Model):
    """A version's answer on one held-out petition."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="trials")
    petition = models.ForeignKey(Petition, models.CASCADE, related_name="+")
    origin = models.CharField(max_length=20, choices=Origin)
    label = models.CharField(max_length=100)
    answer = models.CharField(max_length=100)
    confidence = models.FloatField()
    abstained = models.BooleanField(default=False)

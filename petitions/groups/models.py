from dataclasses import fields

from django.db import models
from django.utils import timezone

from petitions.ml import related
from petitions.office.models import User
from petitions.records.models import Petition


class Group(models.Model):
    """Petitions that a prosecutor found to report one fact. It holds no text, and no decision of its own."""

    created = models.DateTimeField(default=timezone.now)


class Joining(models.Model):
    """One act of ticking and deciding, kept so that a retry is recognised and an undo can reverse all of it."""

    group = models.ForeignKey(Group, models.PROTECT, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    petition = models.ForeignKey(Petition, models.CASCADE, related_name="+")  # the one that was open
    revision = models.PositiveIntegerField()  # of that petition, as the prosecutor saw it
    created = models.DateTimeField(default=timezone.now)
    decisions = models.JSONField(default=list)  # [petition id, decision id] of each that it decided or sent on
    earlier_groups = models.JSONField(default=list)  # [petition id, group id or null] of each that it moved
    left_out = models.PositiveIntegerField(default=0)  # ticked, but changed or taken by a colleague meanwhile
    undone = models.BooleanField(default=False)


class Membership(models.Model):
    petition = models.OneToOneField(Petition, models.CASCADE, primary_key=True, related_name="membership")
    group = models.ForeignKey(Group, models.PROTECT, related_name="members")
    joining = models.ForeignKey(Joining, models.SET_NULL, null=True, related_name="+")  # that first grouped it


class Fingerprint(models.Model):
    """What a petition is compared by, made from the text that staff may read. A row is replaced, never changed.

    It is personal data, so `records.search.index` deletes it with any correction, covering or erasure.
    """

    DERIVED_FROM_TEXT = True
    COLUMNS = tuple(field.name for field in fields(related.Fingerprint))

    petition = models.OneToOneField(Petition, models.CASCADE, related_name="fingerprint")
    created = models.DateTimeField(default=timezone.now)
    # The ids of petitions that very likely told the same fact when this one arrived. Spikes are found by them.
    resembles = models.JSONField(default=list)
    day = models.FloatField()
    encoder = models.CharField(max_length=60, blank=True)
    places = models.BinaryField()
    terms = models.BinaryField()
    vector = models.BinaryField()

    @property
    def value(self) -> related.Fingerprint:
        return related.Fingerprint(*(getattr(self, column) for column in self.COLUMNS))

from django.db import models

from petitions.office.models import AppendOnly, User
from petitions.records.models import Addition, Petition
from petitions.records.models.parts import Part

__all__ = ["Part", "PassedOn", "Split"]


class Split(AppendOnly):
    """A prosecutor's splitting of a petition. The latest stands while the petition is in the state SPLIT."""

    petition = models.ForeignKey(Petition, models.PROTECT, related_name="splits")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    revision = models.PositiveIntegerField()  # of the petition, as the prosecutor saw it
    checksum = models.BigIntegerField()  # of what they asked for, by which a retry is known
    earlier_state = models.CharField(max_length=20)
    last_addition = models.BigIntegerField()  # the id of the last one that they saw


class PassedOn(models.Model):
    """An addition that came after the split, and that a prosecutor has given to a part."""

    split = models.ForeignKey(Split, models.CASCADE, related_name="passed_on")
    addition = models.ForeignKey(Addition, models.CASCADE, related_name="+")

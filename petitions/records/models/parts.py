from django.db import models

from petitions.records.models.petition import Petition


class Part(models.Model):
    """Links a petition to the one that it was split from. The link stays when the split is undone."""

    petition = models.OneToOneField(Petition, models.CASCADE, primary_key=True, related_name="part_of")
    original = models.ForeignKey(Petition, models.CASCADE, related_name="parts")

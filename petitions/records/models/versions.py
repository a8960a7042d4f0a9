from django.db import models
from django.utils import timezone

from petitions.records.models.petition import Petition


class EarlierText(models.Model):
    """The account as it stood before an edit."""

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="earlier_texts")
    replaced = models.DateTimeField(default=timezone.now)
    text = models.TextField()

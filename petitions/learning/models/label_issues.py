from django.db import models

from petitions.records.models import Petition
from petitions.review.models import Decision


class LabelIssue(models.Model):
    """An old record worth a prosecutor's look: its label seems wrong, or it has none.

    Once decided it is kept, as the record of what was on the screen.
    """

    petition = models.OneToOneField(Petition, models.CASCADE, related_name="label_issue")
    revision = models.PositiveIntegerField()  # of the petition, when it was checked
    unlabelled = models.BooleanField()
    likely = models.JSONField()  # area codes, best first
    position = models.PositiveIntegerField()  # in its queue
    decision = models.OneToOneField(Decision, models.PROTECT, null=True, related_name="label_issue")

    class Meta:
        indexes = [models.Index(fields=["unlabelled", "position"], name="doubts_in_order")]

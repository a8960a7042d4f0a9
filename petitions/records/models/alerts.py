from django.db import models
from django.utils import timezone

from petitions.office.models import User
from petitions.records.models.petition import Petition


class Alert(models.Model):
    """One person being told of one urgent petition."""

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="alerts")
    user = models.ForeignKey(User, models.PROTECT, related_name="alerts")
    created = models.DateTimeField(default=timezone.now)
    gives_access = models.BooleanField(default=False)  # to those on duty, while the petition is in triage
    access_until = models.DateTimeField(null=True, blank=True)  # likewise, if it had already left triage
    pending = models.BooleanField(default=True)  # until anyone answers
    mailed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["petition", "user"], name="one_alert_each")]
        indexes = [models.Index(fields=["user"], name="pending_alerts", condition=models.Q(pending=True))]

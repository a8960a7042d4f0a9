"""What hangs off a petition. Its readers are the petition's."""

import uuid

from django.db import models
from django.utils import timezone

from petitions.intake.models.petition import Petition
from petitions.office.models import AuditEntry, User

MAX_NOTE = 2000


class Note(models.Model):
    """What a person wrote about an event. It is kept apart from the audit trail so that it can be redacted."""

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="notes")
    entry = models.OneToOneField(AuditEntry, models.PROTECT, related_name="note")
    text = models.TextField(max_length=MAX_NOTE)


class EarlierText(models.Model):
    """The account as it stood before an edit."""

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="earlier_texts")
    replaced = models.DateTimeField(default=timezone.now)
    text = models.TextField()


def attachment_path(attachment: Attachment, filename: str) -> str:
    return f"attachments/{uuid.uuid4().hex}"


class Attachment(models.Model):
    """A document dropped in at intake. It has no petition until the form is saved."""

    petition = models.ForeignKey(Petition, models.CASCADE, null=True, related_name="attachments")
    uploaded_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    filename = models.CharField(max_length=255)
    file = models.FileField(upload_to=attachment_path)


class Alert(models.Model):
    """One person being told of one urgent petition."""

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="alerts")
    user = models.ForeignKey(User, models.PROTECT, related_name="alerts")
    created = models.DateTimeField(default=timezone.now)
    gives_access = models.BooleanField(default=False)  # to those called from the duty roster
    pending = models.BooleanField(default=True)  # until anyone answers
    mailed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["petition", "user"], name="one_alert_each")]
        indexes = [models.Index(fields=["user"], name="pending_alerts", condition=models.Q(pending=True))]


class SearchEntry(models.Model):
    """A petition's stemmed words. The full-text index is built on this table: see `intake.search.sql`."""

    petition = models.OneToOneField(Petition, models.CASCADE, primary_key=True, related_name="search_entry")
    terms = models.TextField()

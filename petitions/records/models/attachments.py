import uuid

from django.db import models
from django.utils import timezone

from petitions.office.models import User
from petitions.records.models.petition import Petition


def attachment_path(attachment: Attachment, filename: str) -> str:
    return f"attachments/{uuid.uuid4().hex}"


class Attachment(models.Model):
    """A document dropped in at intake. It has no petition until the form is saved."""

    petition = models.ForeignKey(Petition, models.CASCADE, null=True, related_name="attachments")
    uploaded_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    filename = models.CharField(max_length=255)
    file = models.FileField(upload_to=attachment_path)
    partly_unread = models.BooleanField(default=False)  # so whoever reviews the account must open it
    removed = models.DateTimeField(null=True, blank=True)  # by a correction, which keeps the file

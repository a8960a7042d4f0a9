import uuid
from typing import Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.filetypes import PREVIEWED, Kind
from petitions.office.models import User
from petitions.records.models.petition import Petition


def attachment_path(attachment: Attachment | None, filename: str) -> str:
    return f"attachments/{uuid.uuid4().hex}"


class Reading(models.TextChoices):
    PENDING = "pending", _("Being read")
    DONE = "done", _("Text read")
    FAILED = "failed", _("Could not be read")
    SKIPPED = "skipped", _("Not read")  # a recording, or a file kept only for the record


class AttachmentQuerySet(models.QuerySet["Attachment"]):
    def unread(self) -> Self:
        """Those that a worker has yet to read to the end."""
        return self.filter(reading=Reading.PENDING, removed=None)


class Attachment(models.Model):
    """A file sent as evidence. It has no petition until its form is saved."""

    PERSONAL_TEXT = {"filename": _("Attachment's name")}

    petition = models.ForeignKey(Petition, models.CASCADE, null=True, related_name="attachments")
    uploaded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    filename = models.CharField(max_length=255)
    file = models.FileField(upload_to=attachment_path)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.DOCUMENT)
    size = models.PositiveIntegerField(default=0)  # bytes
    removed = models.DateTimeField(null=True, blank=True)  # by a correction, which keeps the file

    # A worker reads it in turns of a few seconds.
    reading = models.CharField(max_length=20, choices=Reading, default=Reading.DONE)
    turns = models.PositiveSmallIntegerField(default=0)  # finished
    attempts = models.PositiveSmallIntegerField(default=0)  # at the next turn
    claimed_until = models.DateTimeField(null=True, blank=True)
    scans = models.PositiveSmallIntegerField(default=0)  # pictures and scanned pages in it
    scans_read = models.PositiveSmallIntegerField(default=0)
    machine_read = models.BooleanField(default=False)  # some of its text came from OCR
    partly_unread = models.BooleanField(default=False)  # so whoever reviews the account must open it
    problems = models.JSONField(default=list, blank=True)  # messages on what was not read, which quote nothing

    preview = models.FileField(upload_to=attachment_path, blank=True)
    previewed = models.BooleanField(default=False)  # it has its preview, or will never have one
    preview_timeouts = models.PositiveSmallIntegerField(default=0)
    pages = models.PositiveSmallIntegerField(default=0)  # that can be previewed

    objects = AttachmentQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["petition"], condition=models.Q(reading="pending"), name="attachments_to_read"),
            models.Index(fields=["id"], condition=models.Q(previewed=False), name="attachments_to_preview"),
        ]

    @property
    def is_awaited(self) -> bool:
        """Whether a worker has yet to finish reading or previewing it."""
        return (self.reading == Reading.PENDING and not self.removed) or (
            self.kind in PREVIEWED and not self.previewed
        )

    @property
    def label(self) -> str:
        """What pages call it. A file's name may name the petitioner, so it is hidden while any text is covered."""
        if self.petition is None or not self.petition.has_covered_text:
            return self.filename
        ids = sorted(each.pk for each in self.petition.attachments.all())
        return gettext("Attachment") + f" {ids.index(self.pk) + 1}"

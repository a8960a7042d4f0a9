from django.db import models
from django.utils.translation import gettext_lazy as _

from petitions.office.models import AuditEntry
from petitions.records.models.petition import Petition

MAX_NOTE = 2000


class Note(models.Model):
    """What a person wrote about an event. It is kept apart from the audit trail so that it can be redacted."""

    PERSONAL_TEXT = {"text": _("Note")}

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="notes")
    entry = models.OneToOneField(AuditEntry, models.PROTECT, related_name="note")
    text = models.TextField(max_length=MAX_NOTE)

from typing import Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.ml.text import PhraseList
from petitions.records.models.attachments import Attachment
from petitions.records.models.choices import Reason
from petitions.records.models.petition import Petition


class AdditionQuerySet(models.QuerySet["Addition"]):
    def with_source(self) -> Self:
        return self.select_related("source")


class Addition(models.Model):
    """Text that joined a petition after its account. See `intake.additions.add`."""

    class Kind(models.TextChoices):
        FILE = "file", _("Text of an attachment")
        REPLY = "reply", _("Reply by e-mail")
        INFORMATION = "information", _("Further information")
        APPEAL = "appeal", _("Appeal")

    PERSONAL_TEXT = {"text": _("Addition")}

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="additions")
    kind = models.CharField(max_length=20, choices=Kind)
    created = models.DateTimeField(default=timezone.now)
    source = models.ForeignKey(Attachment, models.CASCADE, null=True, blank=True, related_name="texts")
    attachments = models.ManyToManyField(Attachment, related_name="+")  # those that came with it
    screened = models.BooleanField(default=False)  # by the risk model
    urgent_reason = models.CharField(max_length=20, choices=Reason, blank=True)
    urgent_phrase = models.CharField(max_length=200, blank=True)
    urgent_passage = models.JSONField(null=True, blank=True)  # [start, end]
    text = models.TextField(blank=True)

    objects = AdditionQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(fields=["id"], name="additions_to_screen", condition=models.Q(screened=False)),
            models.Index(fields=["kind", "created"], name="additions_by_kind"),
        ]

    @property
    def origin(self) -> Attachment | Addition:
        """A long file is read in parts, each an addition. Pages show them as one."""
        return self.source or self

    @property
    def is_machine_read(self) -> bool:
        return self.kind == self.Kind.FILE

    @property
    def readable_text(self) -> str:
        return self.petition.readable(self.text)

    @property
    def urgent_evidence(self) -> str:
        if self.urgent_passage:
            return self.readable_text[slice(*self.urgent_passage)]
        return PhraseList([self.urgent_phrase]).quote(self.readable_text) if self.urgent_phrase else ""


class ScreeningHold(models.Model):
    """The petition's account is screened, but it counts as unscreened until its additions and files are too."""

    petition = models.OneToOneField(Petition, models.CASCADE, primary_key=True, related_name="+")

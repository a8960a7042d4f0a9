from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.records.models.petition import IDENTIFYING, Petition


class EarlierText(models.Model):
    """One field of a petition, in words, as it stood before a correction."""

    PERSONAL_TEXT = {"text": _("Earlier version")}

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="earlier_texts")
    replaced = models.DateTimeField(default=timezone.now)
    field = models.CharField(max_length=20, default="text")
    text = models.TextField()

    @property
    def label(self) -> str:
        return str(Petition._meta.get_field(self.field).verbose_name)  # type: ignore[union-attr]

    @property
    def identifies(self) -> bool:
        return self.field in IDENTIFYING

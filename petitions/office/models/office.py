from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from petitions.ml.text import phrases


def validate_phrases(lines: str) -> None:
    try:
        phrases.PhraseList(lines.splitlines())
    except ValueError as error:
        raise ValidationError(str(error)) from error


def _between(low: int, high: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Office(models.Model):
    """What an administrator can set for the whole office. There is one row."""

    name = models.CharField(_("name of the office"), max_length=200, default="Ministério Público")
    deadline_days = models.PositiveSmallIntegerField(
        _("deadline, in calendar days"), default=30, validators=_between(1, 365)
    )
    extension_days = models.PositiveSmallIntegerField(
        _("longest extension, in days"), default=90, validators=_between(1, 365)
    )
    claim_minutes = models.PositiveSmallIntegerField(
        _("minutes that a petition stays reserved for its reviewer"), default=10, validators=_between(1, 240)
    )
    escalation_minutes = models.PositiveSmallIntegerField(
        _("minutes before an unanswered alert goes to the next person"),
        default=15,
        validators=_between(1, 1440),
    )
    blind_percent = models.PositiveSmallIntegerField(
        _("percentage of petitions reviewed blind"), default=5, validators=_between(0, 100)
    )
    digest_hour = models.PositiveSmallIntegerField(
        _("hour of the daily digest"), default=7, validators=_between(0, 23)
    )
    urgent_phrases = models.TextField(_("phrases of urgency"), blank=True, validators=[validate_phrases])
    secret_phrases = models.TextField(_("phrases of secrecy"), blank=True, validators=[validate_phrases])
    demo = models.BooleanField(default=False, editable=False)  # everything in the database is fictional

    def __str__(self) -> str:
        return self.name

    @classmethod
    def get(cls) -> Office:
        return cls.objects.get()

from datetime import date, timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office.models import User
from petitions.records.models import Petition
from petitions.records.validators import validate_cpf

ANSWER_WITHIN = timedelta(days=15)  # LGPD, art. 19


class DataRequest(models.Model):
    """A person's request about their own data. Who they are is erased once nothing is left to do."""

    name = models.CharField(_("full name"), max_length=200, blank=True)
    cpf = models.CharField(_("CPF"), max_length=14, blank=True, validators=[validate_cpf])
    reason = models.TextField(_("what was asked, and how the person's identity was checked"), max_length=1000)
    filed_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    closed = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("data_request", args=[self.pk])

    @property
    def person(self) -> str:
        return " · ".join(filter(None, [self.name, self.cpf]))

    @property
    def due(self) -> date:
        return timezone.localdate(self.created) + ANSWER_WITHIN


class RequestedRecord(models.Model):
    """A petition that a request found. A prosecutor of the unit that owns it answers for it."""

    class Answer(models.TextChoices):
        EXPORTED = "exported", _("Copy made")
        RECTIFIED = "rectified", _("Rectified")
        REDACTED = "redacted", _("Redacted")
        COVERED = "covered", _("Name covered")
        KEPT = "kept", _("Left as it is")

    request = models.ForeignKey(DataRequest, models.CASCADE, related_name="records")
    petition = models.ForeignKey(Petition, models.CASCADE, related_name="+")
    own = models.BooleanField()  # the person is its petitioner, and not just named in it
    answer = models.CharField(max_length=20, choices=Answer, blank=True)  # the latest

    class Meta:
        ordering = ["-own", "petition_id"]

    def get_absolute_url(self) -> str:
        return reverse("requested_record", args=[self.pk])

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office.models import Area
from petitions.records.models import Petition
from petitions.suggestions.models import ModelVersion


class AutoRule(models.Model):
    """Automatic forwarding for one area. It is off where there is no row."""

    class Stop(models.TextChoices):
        AUDITS = "audits", _("The audits found too many errors.")
        RETURNS = "returns", _("The receiving units corrected or returned too many petitions.")
        UNAUDITED = "unaudited", _("Too few petitions are being reviewed blind to audit it.")

    area = models.OneToOneField(Area, models.PROTECT, primary_key=True, related_name="auto_rule")
    target = models.FloatField()  # precision
    since = models.DateTimeField(default=timezone.now)
    stopped = models.CharField(max_length=20, choices=Stop, blank=True)  # until a person turns it on again

    # Derived anew for each model, and when evidence is undone. With too little, the rule has no threshold.
    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+")
    member = models.CharField(max_length=20, blank=True)
    threshold = models.FloatField(null=True)
    withdrawn = models.PositiveIntegerField(null=True)  # cases of evidence undone, when it was last derived


class AutoMatch(models.Model):
    """A petition that met its area's threshold."""

    class Status(models.TextChoices):
        FORWARDED = "forwarded"
        AUDITED = "audited"  # it would have been forwarded, but had been drawn for blind review
        LEFT = "left"  # to a prosecutor: one was reading it, it has nowhere to go, or its place is in doubt

    petition = models.OneToOneField(Petition, models.CASCADE, related_name="auto_match")
    area = models.ForeignKey(Area, models.PROTECT, related_name="+")
    status = models.CharField(max_length=10, choices=Status)
    created = models.DateTimeField(default=timezone.now)

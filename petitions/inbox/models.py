from django.db import models

from petitions.office.models import User


class Digest(models.Model):
    """The last day on which a person's digest was dealt with."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="digest")
    day = models.DateField(null=True)

from django.db import models

from petitions.office.models import User
from petitions.records.models import Petition


class Split(models.Model):
    """The split that stands. An undo deletes it, and the petition's history keeps both."""

    petition = models.OneToOneField(Petition, models.CASCADE, primary_key=True, related_name="split")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    earlier_state = models.CharField(max_length=20)
    # The ids of the last ones that were shared among the parts.
    last_addition = models.BigIntegerField(default=0)
    last_attachment = models.BigIntegerField(default=0)
    checksum = models.BigIntegerField(default=0)  # of the last request, by which a retry is known

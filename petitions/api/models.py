from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office.models import User


class Scope(models.TextChoices):
    SUGGEST = "suggest", _("Get suggestions for texts")
    READ = "read", _("Read and search petitions")
    CREATE = "create", _("Register petitions")
    DECIDE = "decide", _("Decide and forward")
    TRAIN = "train", _("Retrain the model")


class Token(models.Model):
    """An API token of an account. Its scopes narrow what the account may do, and never widen it."""

    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    name = models.CharField(max_length=100)
    scopes = models.JSONField()
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)  # to tell tokens apart
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateField(null=True)
    revoked = models.BooleanField(default=False)
    last_used = models.DateTimeField(null=True)
    uses = models.PositiveIntegerField(default=0)  # in the minute of `last_used`

    @property
    def works(self) -> bool:
        expired = self.expires is not None and self.expires < timezone.localdate()
        return self.user.is_active and not self.revoked and not expired


class FeedEnd(models.Model):
    """The last position given out in the feed of changes. There is one row."""

    position = models.BigIntegerField(default=0)

import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office.models import Area, Unit, User
from petitions.records.models import Petition


class RuleQuerySet(models.QuerySet["Rule"]):
    def in_force(self) -> RuleQuerySet:
        """A retired area's rules are kept for the day it is restored."""
        return self.filter(unit__active=True).exclude(area__retired=True)


class Rule(models.Model):
    """Where an area goes in a comarca. Either may be blank, for "any"; equal rules share by draw."""

    comarca = models.CharField(_("comarca"), max_length=100, blank=True)
    area = models.ForeignKey(Area, models.PROTECT, verbose_name=_("area"), null=True, blank=True)
    unit = models.ForeignKey(Unit, models.PROTECT, verbose_name=_("destination"), related_name="rules")

    objects = RuleQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.comarca or '*'} / {self.area or '*'} → {self.unit}"


class Forwarding(models.Model):
    """A petition sent to a unit. The sender owns it until the destination receives it."""

    class Status(models.TextChoices):
        SENT = "sent"
        RECEIVED = "received"
        HANDED_OFF = "handed_off"
        RETURNED = "returned"
        RECALLED = "recalled"

    petition = models.ForeignKey(Petition, models.PROTECT, related_name="forwardings", db_index=False)
    origin = models.ForeignKey(Unit, models.PROTECT, related_name="+")
    destination = models.ForeignKey(Unit, models.PROTECT, related_name="+")
    area = models.ForeignKey(Area, models.PROTECT, null=True, related_name="+", db_index=False)  # as it was sent
    drawn_among = models.JSONField(default=list)  # unit ids; empty when there was no draw
    sent_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    sent = models.DateTimeField(default=timezone.now)
    status = models.CharField(max_length=20, choices=Status, default=Status.SENT)
    ended = models.DateTimeField(null=True)

    class Meta:
        # It covers the statistics of receipts and returns, and replaces the foreign key's own index.
        # With `status` second, SQLite would seek once for each status asked for, which takes a third longer.
        indexes = [
            models.Index(
                fields=["petition", "destination", "origin", "ended", "area", "status"],
                name="forwardings_by_petition",
            )
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["petition"], condition=models.Q(status="sent"), name="one_trip_at_a_time"
            )
        ]


class Reassignment(models.Model):
    """A manager's order to move a unit's backlog. See `administration.backlog`."""

    key = models.UUIDField(unique=True, default=uuid.uuid4)  # of the form, so that sending it twice moves once
    created = models.DateTimeField(default=timezone.now)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    source = models.ForeignKey(Unit, models.PROTECT, related_name="+")
    targets = models.ManyToManyField(Unit, related_name="+")
    held = models.BooleanField(default=True)  # whether to move those that the unit holds
    incoming = models.BooleanField(default=True)  # and those that it has yet to receive
    only_overdue = models.BooleanField(default=False)
    reason = models.TextField()
    undoes = models.OneToOneField("self", models.PROTECT, null=True, related_name="undo")
    done_up_to = models.BigIntegerField(default=0)  # a petition's id
    finished = models.BooleanField(default=False)


class Move(models.Model):
    """One petition that a reassignment moved."""

    reassignment = models.ForeignKey(Reassignment, models.CASCADE, related_name="moves")
    petition = models.ForeignKey(Petition, models.CASCADE, related_name="moves")
    revision = models.PositiveIntegerField()  # just after it; an undo leaves a petition that has changed since

from django.db import models

from petitions.office.models import AppendOnly, Area, User
from petitions.records.closing import ClosingReason
from petitions.records.models import Outcome, Petition, Source
from petitions.suggestions.models import Suggestion


class Decision(AppendOnly):
    """An area or an outcome, given to a petition. It applies until an `Undo` refers to it."""

    petition = models.ForeignKey(Petition, models.PROTECT, related_name="decisions")
    revision = models.PositiveIntegerField()  # of the petition, as the decider saw it
    user = models.ForeignKey(User, models.PROTECT, null=True)  # none for automatic forwarding
    source = models.CharField(max_length=20, choices=Source)
    area = models.ForeignKey(Area, models.PROTECT, null=True, related_name="+")
    secondary_areas = models.JSONField(default=list)
    earlier_secondary_areas = models.JSONField(default=list)  # the petition's, which an undo restores
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True)
    # Empty when it is just the outcome. Read it as `closing_reason`.
    reason = models.CharField(max_length=20, choices=ClosingReason, blank=True, default="", db_default="")
    # What was on the screen. Both are empty for a blind decision.
    shown_suggestion = models.ForeignKey(Suggestion, models.PROTECT, null=True, related_name="+")
    shown_clerk_area = models.ForeignKey(Area, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["petition", "revision"], name="one_decision_a_revision")]
        indexes = [
            models.Index(fields=["created"], name="decisions_by_date"),
            models.Index(fields=["id"], name="blind_decisions", condition=models.Q(source="blind")),
        ]

    @property
    def choice(self) -> str:
        return str(self.area or (self.closing_reason and ClosingReason(self.closing_reason).label))

    @property
    def closing_reason(self) -> str:
        return self.reason or self.outcome


class Undo(AppendOnly):
    decision = models.OneToOneField(Decision, models.PROTECT, related_name="undo")
    user = models.ForeignKey(User, models.PROTECT, null=True)  # none when an appeal set the decision aside


class Skip(models.Model):
    """A petition that one reviewer has skipped. It stays in everyone else's queue."""

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "petition"], name="one_skip_each")]


class Proposal(models.Model):
    """What an aide would decide. Their note is in the petition's history."""

    petition = models.OneToOneField(Petition, models.CASCADE, primary_key=True, related_name="proposal")
    revision = models.PositiveIntegerField()  # of the petition. It applies only while that is current.
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    area = models.ForeignKey(Area, models.PROTECT, null=True, related_name="+")
    secondary_areas = models.JSONField(default=list)
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True)

    @property
    def choice(self) -> str:
        return str(self.area or self.get_outcome_display())


class Reservation(models.Model):
    """The petition that an aide has open. Unlike a claim, it keeps off only other aides."""

    petition = models.OneToOneField(Petition, models.CASCADE, primary_key=True, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    until = models.DateTimeField()

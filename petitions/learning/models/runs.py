from datetime import datetime, time, timedelta

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office.models import User
from petitions.suggestions.models import ModelVersion

STAGES = {
    "reading": _("Reading the petitions"),
    "encoding": _("Encoding the texts"),
    "vectors": _("Learning word vectors"),
    "linear": _("Training the linear model"),
    "lstm": _("Training the LSTM"),
    "mfmi": _("Training the MFMI"),
    "fitting": _("Fitting the models"),
    "blending": _("Blending the models"),
    "testing": _("Testing on held-out petitions"),
    "saving": _("Saving the model"),
    "checking": _("Checking the labels"),
    "ranking": _("Ranking the unlabelled records"),
}


class Run(models.Model):
    """A long computation. Whoever works on it renews its lease, so one that was killed is noticed."""

    class Kind(models.TextChoices):
        STARTER = "starter", _("Starter model")
        BETTER_STARTER = "better_starter", _("Full starter model")
        TRAINING = "training", _("Retraining")
        LABEL_CHECK = "label_check", _("Check of old labels")

    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting to start")
        RUNNING = "running", _("Running")
        DONE = "done", _("Finished")
        CANCELLED = "cancelled", _("Cancelled")
        KILLED = "killed", _("Interrupted")
        FAILED = "failed", _("Failed")

    kind = models.CharField(max_length=20, choices=Kind)
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED)
    active = models.BooleanField(default=True)  # while queued or running
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # none for the schedule
    created = models.DateTimeField(default=timezone.now)
    ended = models.DateTimeField(null=True)
    leased_until = models.DateTimeField(null=True)
    stage = models.CharField(max_length=20, blank=True)
    fraction = models.FloatField(default=0)
    error = models.TextField(blank=True)
    version = models.OneToOneField(ModelVersion, models.PROTECT, null=True, related_name="run")

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["active"], condition=models.Q(active=True), name="one_run_at_a_time")
        ]

    @property
    def is_starter(self) -> bool:
        return self.kind in (self.Kind.STARTER, self.Kind.BETTER_STARTER)

    @property
    def percent(self) -> int:
        return int(self.fraction * 100)

    @property
    def stage_label(self) -> str:
        return str(STAGES.get(self.stage, self.get_state_display()))


class Schedule(models.Model):
    """When to retrain without being asked. There is one row."""

    class Frequency(models.TextChoices):
        DAILY = "daily", _("Every day")
        WEEKLY = "weekly", _("Every Sunday")
        NEVER = "never", _("Only when asked")

    frequency = models.CharField(_("frequency"), max_length=10, choices=Frequency, default=Frequency.WEEKLY)
    hour = models.PositiveSmallIntegerField(_("at this hour"), default=2, validators=[MaxValueValidator(23)])
    least_changes = models.PositiveIntegerField(
        _("if there are this many new decisions"),
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(100_000)],
    )
    looked = models.DateTimeField(default=timezone.now, editable=False)  # when the schedule was last checked

    def __str__(self) -> str:
        return self.get_frequency_display()

    @classmethod
    def get(cls) -> Schedule:
        return cls.objects.get_or_create(pk=1)[0]

    @property
    def next_turn(self) -> datetime | None:
        if self.frequency == self.Frequency.NEVER:
            return None
        zone = timezone.get_default_timezone()
        days = (timezone.localdate(self.looked, zone) + timedelta(days=ahead) for ahead in range(8))
        turns = (
            datetime.combine(day, time(self.hour), zone)
            for day in days
            if self.frequency == self.Frequency.DAILY or day.isoweekday() == 7
        )
        return next(turn for turn in turns if turn > self.looked)

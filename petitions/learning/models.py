import zlib
from array import array
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from itertools import accumulate, pairwise

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.ml.labels import Share
from petitions.office.models import User
from petitions.records.models import Petition, Source
from petitions.review.models import Decision
from petitions.suggestions.models import ModelVersion

# The source of a label that only a clerk has given, for which the petition's own `source` is still blank.
CLERK = "clerk"
# Given by a prosecutor who had seen nothing of what our models think.
INDEPENDENT = (Source.BLIND, Source.IMPORTED_REVIEWED)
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


class Report(models.Model):
    """What a version learned from and how it did on held-out petitions. Its figures never change once stored."""

    version = models.OneToOneField(ModelVersion, models.PROTECT, primary_key=True, related_name="report")
    previous = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+")  # live at the time
    has_encoder = models.BooleanField(default=False)
    members = models.JSONField(default=dict)  # name -> share of the blend
    learned_from = models.JSONField(default=dict)  # source -> petitions
    starter_examples = models.PositiveIntegerField(default=0)
    tested_on = models.JSONField(default=dict)  # source -> petitions
    accuracy = models.FloatField(null=True)
    objections = models.JSONField(default=list)  # to promoting it; none means that the version went live
    overruled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    overruled_because = models.TextField(blank=True)
    # What only the version's own page needs: see `learning.training.reporting`.
    details = models.JSONField(default=dict)
    packed_ids = models.BinaryField(default=zlib.compress(b""))

    @property
    def trained_on(self) -> set[int]:
        """The ids of the petitions whose labels it saw."""
        return set(accumulate(array("q", zlib.decompress(self.packed_ids))))

    @staticmethod
    def pack(ids: Iterable[int]) -> bytes:
        gaps = (later - earlier for earlier, later in pairwise([0, *sorted(ids)]))
        return zlib.compress(array("q", gaps).tobytes())

    @property
    def learned_count(self) -> int:
        return sum(self.learned_from.values())

    @property
    def tested_count(self) -> int:
        return sum(self.tested_on.values())

    @property
    def hits(self) -> Share:
        return Share(round((self.accuracy or 0) * self.tested_count), self.tested_count)

    @property
    def is_independent(self) -> bool:
        return bool(self.tested_on) and set(self.tested_on) <= set(INDEPENDENT)

    @property
    def is_held_back(self) -> bool:
        return bool(self.objections) and not self.overruled_because


class HeldOutPrediction(models.Model):
    """A version's answer on one held-out petition. It outlives the petition, if an import is undone."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="predictions")
    petition = models.ForeignKey(Petition, models.SET_NULL, null=True, related_name="+")
    source = models.CharField(max_length=20)
    label = models.CharField(max_length=100)
    answer = models.CharField(max_length=100)
    confidence = models.FloatField()
    abstained = models.BooleanField(default=False)


class LabelIssue(models.Model):
    """An old record worth a prosecutor's look: its label seems wrong, or it has none.

    Once decided it is kept, as the record of what was on the screen.
    """

    petition = models.OneToOneField(Petition, models.CASCADE, related_name="label_issue")
    revision = models.PositiveIntegerField()  # of the petition, when it was checked
    unlabelled = models.BooleanField()
    likely = models.JSONField()  # area codes, best first
    position = models.PositiveIntegerField()  # in its queue
    decision = models.OneToOneField(Decision, models.PROTECT, null=True, related_name="label_issue")

    class Meta:
        indexes = [models.Index(fields=["unlabelled", "position"], name="doubts_in_order")]

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office.models import Unit, User


class Import(models.Model):
    """One file: the choices made about it, and how far it has got. Its id is its petitions' `batch`."""

    class State(models.TextChoices):
        DRAFT = "draft", _("Awaiting confirmation")
        LOADING = "loading", _("Importing")
        DONE = "done", _("Import finished")
        FAILED = "failed", _("Import interrupted")
        UNDOING = "undoing", _("Undoing")
        UNDONE = "undone", _("Import undone")

    created = models.DateTimeField(default=timezone.now)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # none for the command line
    filename = models.CharField(max_length=255)
    upload = models.FileField()  # deleted as soon as it has been read
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT)

    unit = models.ForeignKey(Unit, models.PROTECT, null=True, related_name="+")
    reviewed = models.BooleanField(default=False)
    live = models.BooleanField(default=False)
    month_first = models.BooleanField(null=True)  # none until the person says
    create_areas = models.BooleanField(default=False)
    mapping = models.JSONField(default=dict)  # field -> column
    labels = models.JSONField(default=dict)  # label -> area code, or "" for no area

    header = models.JSONField(default=list)
    total = models.PositiveIntegerField(default=0)
    # Every row read is in one of these three counts, so their sum is where to go on from.
    added = models.PositiveIntegerField(default=0)
    repeated = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0)
    kept = models.PositiveIntegerField(default=0)  # by an undo, because someone had worked on them
    new_areas = models.JSONField(default=list)
    notes = models.JSONField(default=list)
    error = models.TextField(blank=True)

    seen = models.DateTimeField(null=True)  # when a worker last made progress
    attempts = models.PositiveSmallIntegerField(default=0)  # since then

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    @property
    def position(self) -> int:
        return self.added + self.repeated + self.rejected

    @property
    def removed(self) -> int:
        return self.added - self.kept

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.LOADING, self.State.UNDOING)

    @property
    def can_be_undone(self) -> bool:
        return self.state in UNDOABLE


UNDOABLE = (Import.State.LOADING, Import.State.DONE, Import.State.FAILED)


class RejectedRow(models.Model):
    """A row as it came, kept for some weeks so that whoever sent it can correct it."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="rejected_rows")
    place = models.TextField()
    problem = models.TextField()
    cells = models.JSONField()

    class Meta:
        ordering = ["pk"]


class Removal(models.Model):
    """What is left of a petition whose import was undone, so that the API's feed can say that it is gone."""

    id = models.BigIntegerField(primary_key=True)  # the petition's, which is never given out again
    updated = models.DateTimeField()
    feed_position = models.BigIntegerField(default=0, db_index=True)  # 0 until the feed places it

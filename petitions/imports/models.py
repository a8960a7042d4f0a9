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

    # The import whose rejected rows this file brings back.
    corrects = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    unit = models.ForeignKey(Unit, models.PROTECT, null=True, related_name="+")
    reviewed = models.BooleanField(default=False)
    live = models.BooleanField(default=False)
    month_first = models.BooleanField(null=True)  # none until the person says
    create_areas = models.BooleanField(default=False)
    mapping = models.JSONField(default=dict)  # field -> column
    ignored = models.JSONField(default=list)  # the columns that were asked about, and left out on purpose
    labels = models.JSONField(default=dict)  # label -> area code, or "" for no area

    header = models.JSONField(default=list)
    first_row = models.UUIDField(null=True)  # a hash of its cells, to know the file again under other titles
    total = models.PositiveIntegerField(default=0)
    # Every row read is in one of these three counts, so their sum is where to resume.
    added = models.PositiveIntegerField(default=0)
    repeated = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0)
    # What an undo did with its petitions.
    removed = models.PositiveIntegerField(default=0)
    kept = models.PositiveIntegerField(default=0)  # someone had worked on them
    shared = models.PositiveIntegerField(default=0)  # another import has them too, and took them over
    new_areas = models.JSONField(default=list)
    notes = models.JSONField(default=list)
    error = models.TextField(blank=True)

    seen = models.DateTimeField(null=True)  # when a worker last made progress
    attempts = models.PositiveSmallIntegerField(default=0)  # by workers, since `seen`

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    @property
    def counts(self) -> dict[str, int]:
        return {"added": self.added, "repeated": self.repeated, "rejected": self.rejected}

    @property
    def position(self) -> int:
        return sum(self.counts.values())

    def columns_in(self, header: list[str]) -> dict[int, int]:
        """Where this import's columns are in another file, by their titles. Equal titles pair up in order."""
        own, other = (
            {(title, titles[:n].count(title)): n for n, title in enumerate(titles)}
            for titles in (self.header, header)
        )
        return {column: other[title] for title, column in own.items() if title in other}

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.LOADING, self.State.UNDOING)

    @property
    def can_be_undone(self) -> bool:
        return self.state in UNDOABLE


# The choices that do not name columns.
OPTIONS = ("unit", "reviewed", "live", "month_first", "create_areas", "labels")
UNDOABLE = (Import.State.LOADING, Import.State.DONE, Import.State.FAILED)


class RejectedRow(models.Model):
    """A row as it came, kept for some weeks so that whoever sent it can correct it."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="rejected_rows")
    place = models.TextField()
    problem = models.TextField()
    cells = models.JSONField()
    occurrence = models.PositiveIntegerField(default=0)  # 2 for the second of equal rows that have no number

    class Meta:
        ordering = ["pk"]


class SharedPetitions(models.Model):
    """Petitions of other imports that one chunk of this import found already stored. Undoing those spares them."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="shared_petitions")
    petition_ids = models.JSONField()


class Removal(models.Model):
    """What is left of a petition whose import was undone, so that the API's feed can say that it is gone."""

    id = models.BigIntegerField(primary_key=True)  # the petition's, which is never given out again
    updated = models.DateTimeField()
    feed_position = models.BigIntegerField(default=0, db_index=True)  # 0 until the feed places it

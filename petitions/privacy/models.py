from datetime import date, timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office.models import User
from petitions.records.models import Petition
from petitions.records.validators import validate_cpf

ANSWER_WITHIN = timedelta(days=15)  # of the request's own date: LGPD, art. 19, II


class DataRequest(models.Model):
    """A person's request about their own data. Who they are is erased once nothing is left to do."""

    name = models.CharField(_("full name"), max_length=200, blank=True)
    cpf = models.CharField(_("CPF"), max_length=14, blank=True, validators=[validate_cpf])
    # See `Subject`. They are never shown, as they may come from a secret petition.
    aliases = models.JSONField(default=list)
    received = models.DateField(_("date of the request"), default=timezone.localdate)
    reason = models.TextField(_("what was asked, and how the person's identity was checked"), max_length=1000)
    filed_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    closed = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("data_request", args=[self.pk])

    @property
    def person(self) -> str:
        return " · ".join(filter(None, [self.name, self.cpf]))

    @property
    def due(self) -> date:
        return self.received + ANSWER_WITHIN

    @property
    def is_overdue(self) -> bool:
        return self.due < timezone.localdate()


class RequestedRecord(models.Model):
    """A petition that a request found. A prosecutor of the unit that owns it gives the answer."""

    class Answer(models.TextChoices):
        EXPORTED = "exported", _("Copy made")
        RECTIFIED = "rectified", _("Rectified")
        REDACTED = "redacted", _("Redacted")
        COVERED = "covered", _("Passages covered")
        KEPT = "kept", _("Left as it is")

    request = models.ForeignKey(DataRequest, models.CASCADE, related_name="records")
    petition = models.ForeignKey(Petition, models.CASCADE, related_name="+")
    own = models.BooleanField()  # the person is its petitioner, and not just named in it
    by_alias = models.BooleanField(default=False)  # what the filer typed would not have found it
    copied = models.BooleanField(default=False)  # not yet an answer, as erasure may have been asked for too
    answer = models.CharField(max_length=20, choices=Answer, blank=True)

    class Meta:
        ordering = ["-own", "petition_id"]
        constraints = [models.UniqueConstraint(fields=["request", "petition"], name="one_record_a_request")]

    def get_absolute_url(self) -> str:
        return reverse("requested_record", args=[self.pk])

    @property
    def is_being_erased(self) -> bool:
        return any(erasure.finished is None for erasure in self.erasures.all())


class Erasure(models.Model):
    """What one covering or redaction did. The petition changes at once, and a worker then deletes its copies."""

    class Count(models.TextChoices):
        FIELDS = "fields", _("Fields erased")
        PASSAGES = "passages", _("Passages covered")
        SPARED = "spared", _("Passages left as they were")
        EARLIER = "earlier", _("Earlier versions deleted")
        NOTES = "notes", _("Notes deleted")
        OTHERS = "others", _("Additions, messages and other copies deleted")
        ATTACHMENTS = "attachments", _("Attachments deleted")
        REJECTED_ROWS = "rejected_rows", _("Rejected import rows deleted")
        IMPORT_FILES = "import_files", _("Unconfirmed import files deleted")
        IMPORT_NAMES = "import_names", _("Names of imported files covered")
        DOCUMENTS = "documents", _("Documents of unsaved forms deleted")

    record = models.ForeignKey(RequestedRecord, models.CASCADE, related_name="erasures")
    created = models.DateTimeField(default=timezone.now)
    counts = models.JSONField(default=dict)  # by `Count`
    account = models.TextField()  # as it was, to recognise its copies by; emptied once they are deleted
    copies_deleted = models.BooleanField(default=False)
    finished = models.DateTimeField(null=True)  # when SQLite's index and log had been purged too

    class Meta:
        ordering = ["pk"]

    @property
    def report(self) -> list[tuple[str, int]]:
        return [(str(count.label), self.counts[count]) for count in self.Count if self.counts.get(count)]

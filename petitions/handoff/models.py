import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office.models import User
from petitions.records.models import Petition
from petitions.routing.models import Forwarding

MAX_LETTER = 10_000


def dossier_path(dossier: Dossier, filename: str) -> str:
    return f"dossiers/{uuid.uuid4().hex}"


class Status(models.TextChoices):
    BUILDING = "building", _("Preparing the PDF")
    READY = "ready", _("PDF ready")
    QUEUED = "queued", _("Waiting to be sent")
    SENDING = "sending", _("Being sent")
    SENT = "sent", _("Sent by e-mail")
    UNCERTAIN = "uncertain", _("May not have been sent")  # only a person can find out
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("E-mail cancelled")


UNDER_WAY = (Status.BUILDING, Status.QUEUED, Status.SENDING)
UNSETTLED = (*UNDER_WAY, Status.UNCERTAIN)


class Dossier(models.Model):
    """A petition as one PDF, to be downloaded or, if it has an `address`, e-mailed."""

    PERSONAL_TEXT = {"letter": _("Cover letter")}
    COPIES = ["file"]

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="dossiers")
    forwarding = models.ForeignKey(Forwarding, models.CASCADE, null=True, related_name="+")  # whom it addresses
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    address = models.EmailField(blank=True)
    letter = models.TextField(blank=True)
    with_notes = models.BooleanField(default=False)
    attachment_ids = models.JSONField(default=list)
    # The petition as it was when this was asked for.
    secret = models.BooleanField(default=False)
    checksum = models.CharField(max_length=64)

    status = models.CharField(max_length=20, choices=Status, default=Status.BUILDING)
    due = models.DateTimeField(default=timezone.now)  # when a worker may take it, or take it over
    attempts = models.PositiveSmallIntegerField(default=0)  # at the current step
    error = models.CharField(max_length=500, blank=True)
    file = models.FileField(upload_to=dossier_path, blank=True)
    omitted = models.PositiveSmallIntegerField(default=0)  # chosen attachments that the PDF could only list

    class Meta:
        indexes = [models.Index(fields=["status", "due"], name="dossiers_by_status")]
        constraints = [
            models.UniqueConstraint(
                fields=["petition"],
                condition=models.Q(status__in=UNSETTLED) & ~models.Q(address=""),
                name="one_mail_at_a_time",
            )
        ]

    @property
    def filename(self) -> str:
        return f"{self.petition.protocol}.pdf"

    @property
    def is_under_way(self) -> bool:
        return self.status in UNDER_WAY

    @property
    def can_be_cancelled(self) -> bool:
        return bool(self.address) and self.status in (Status.BUILDING, Status.QUEUED)

    @property
    def is_current(self) -> bool:
        """False once the petition hides, or has lost, something that this PDF may show."""
        return self.checksum == self.compute_checksum() and (self.secret or not self.petition.secret)

    def compute_checksum(self) -> str:
        petition = self.petition
        kept = [each.pk for each in petition.attachments.all() if not each.removed]
        shown = [petition.text, petition.name, petition.cpf, petition.contact, petition.unsafe_to_contact]
        state = [shown, str(petition.identity), petition.covered, sorted({*kept} & {*self.attachment_ids})]
        return hashlib.sha256(ascii(state).encode()).hexdigest()

    def move(self, status: Status, error: str = "") -> None:
        """The caller holds the petition's lock."""
        self.status, self.error, self.attempts, self.due = status, error[:500], 0, timezone.now()
        self.save()


@contextmanager
def locked(dossier: Dossier, *statuses: Status) -> Iterator[Dossier | None]:
    """A transaction with the petition's lock, and the dossier as it now is, if it has one of these statuses."""
    with transaction.atomic():
        petition = Petition.objects.lock_if_any(dossier.petition_id)
        yield petition.dossiers.filter(pk=dossier.pk, status__in=statuses).first() if petition else None

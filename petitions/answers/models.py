import secrets
from datetime import date

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office.models import Unit
from petitions.records.closing import ClosingReason
from petitions.records.models import Petition


def new_token() -> str:
    return secrets.token_hex(16)


class AnswerSettings(models.Model):
    """There is one row, from the first time that an administrator saves it."""

    enabled = models.BooleanField(_("answer citizens"), default=False)
    wait_minutes = models.PositiveSmallIntegerField(
        _("minutes before a decision is announced"),
        default=10,
        validators=[MinValueValidator(1), MaxValueValidator(1440)],
    )
    appeal_days = models.PositiveSmallIntegerField(
        _("calendar days to appeal"), default=10, validators=[MinValueValidator(1), MaxValueValidator(90)]
    )
    reply_to = models.EmailField(_("address for replies"), blank=True)
    followed_until = models.DateTimeField(default=timezone.now, editable=False)  # in the audit trail

    def __str__(self) -> str:
        return str(_("Answers to citizens"))

    @classmethod
    def get(cls) -> AnswerSettings:
        return cls.objects.filter(pk=1).first() or cls(pk=1)


class Kind(models.TextChoices):
    ACKNOWLEDGEMENT = "acknowledgement", _("Acknowledgement")
    CONFIRMATION = "confirmation", _("Request to confirm the address")
    DETAILS = "details", _("Request for details")
    FORWARDING = "forwarding", _("Notice of forwarding")
    CLOSING = "closing", _("Notice of closing")
    CORRECTION = "correction", _("Correction of a notice")


class Template(models.Model):
    """The office's own wording of a kind of message. Without one, `templates.toml` has it."""

    kind = models.CharField(max_length=20, choices=Kind, unique=True, editable=False)
    subject = models.CharField(_("subject"), max_length=150)
    body = models.TextField(_("text"), max_length=4000)

    def __str__(self) -> str:
        return self.get_kind_display()


class Correspondence(models.Model):
    """The citizen's code, and what is known of their address. A split petition's parts share it."""

    PERSONAL_TEXT = {"address": _("Address for answers")}

    petition = models.OneToOneField(Petition, models.CASCADE, related_name="correspondence")
    # Not hashed: a worker mails it later, and it opens less than the rest of this database holds.
    code = models.CharField(max_length=12)
    # The next two fields are about this address. They lapse when the petition's contact no longer has it.
    address = models.CharField(max_length=254, blank=True)
    confirmed = models.BooleanField(default=False)
    safe_to_write = models.BooleanField(default=False)  # the citizen said so


class Message(models.Model):
    """Something that the citizen is to be told: by e-mail, by staff or on the status page, whichever is first."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Not given yet")
        # Set just before the mail server gets the text, so it is what a crash at that moment leaves.
        UNSURE = "unsure", _("May not have been sent")
        FAILED = "failed", _("Refused by the mail server")
        SENT = "sent", _("Sent by e-mail")
        SEEN = "seen", _("Seen on the status page")
        IN_PERSON = "in_person", _("Handed over in person")
        POSTED = "posted", _("Delivered by post")
        PHONED = "phoned", _("Given by telephone")
        UNREACHED = "unreached", _("The citizen could not be reached")
        CANCELLED = "cancelled", _("Cancelled")

    PERSONAL_TEXT = {"address": _("Address for answers"), "question": _("Request for details")}

    petition = models.ForeignKey(Petition, models.CASCADE, related_name="messages")
    kind = models.CharField(max_length=20, choices=Kind)
    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    created = models.DateTimeField(default=timezone.now)
    send_at = models.DateTimeField(null=True)  # none while it cannot go by e-mail
    given = models.DateTimeField(null=True)
    ended = models.DateTimeField(null=True)  # by an appeal, or by the end of the wait for details

    reason = models.CharField(max_length=20, choices=ClosingReason, blank=True)
    unit = models.ForeignKey(Unit, models.PROTECT, null=True, related_name="+", db_index=False)
    replaces = models.BooleanField(default=False)  # a notice that the citizen already has
    question = models.TextField(blank=True)
    until = models.DateField(null=True)  # the last day to answer, or to appeal once the notice is given

    address = models.CharField(max_length=254, blank=True)
    recipient = models.CharField(max_length=64, blank=True)  # `addresses.key_of`, for the daily limits
    token = models.CharField(max_length=32, default=new_token, unique=True)  # in its Message-ID, and its link
    mailed = models.DateTimeField(null=True)  # when a mail server was given it, whatever came of that

    class Meta:
        indexes = [
            models.Index(fields=["send_at"], name="to_send", condition=models.Q(send_at__isnull=False)),
            models.Index(fields=["recipient", "mailed"], name="by_recipient"),
            models.Index(fields=["status", "kind"], name="messages_by_status"),
            models.Index(fields=["status"], name="replacing_messages", condition=models.Q(replaces=True)),
        ]

    def change(self, **fields: object) -> None:
        for name, value in fields.items():
            setattr(self, name, value)
        self.save(update_fields=fields)

    @property
    def is_outstanding(self) -> bool:
        return self.status in OUTSTANDING and not self.ended

    def is_open_on(self, day: date) -> bool:
        """Whether the citizen can still answer or appeal. No term runs before the notice is given."""
        return not self.ended and (self.until is None or day <= self.until)


Status = Message.Status

OUTSTANDING = (Status.PENDING, Status.UNSURE, Status.FAILED)
BY_STAFF = (Status.IN_PERSON, Status.POSTED, Status.PHONED, Status.UNREACHED)
GREETINGS = (Kind.ACKNOWLEDGEMENT, Kind.CONFIRMATION)  # those that exist only as e-mail
NOTICES = (Kind.FORWARDING, Kind.CLOSING, Kind.CORRECTION)  # those that say what was decided

import uuid
from datetime import datetime, time, timedelta
from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office import staffing
from petitions.office.models import Role, Unit, User

SILENT_FOR = timedelta(minutes=2)  # without a successful poll, after which the mailbox counts as failing
STUCK_AFTER = 5  # attempts at one message

_ONE_WORD = RegexValidator(r"\A[A-Za-z0-9:][A-Za-z0-9.:_-]*\Z")
_ONE_LINE = RegexValidator(r"[\x00-\x1f]", inverse_match=True)


class Mailbox(models.Model):
    """The settings of the mailbox, and how far it has been read. There is one row, once they are first saved."""

    class Security(models.TextChoices):
        TLS = "tls", _("TLS (port 993)")
        STARTTLS = "starttls", _("STARTTLS (port 143)")
        NONE = "none", _("None (only for a server on this machine)")

    class SignIn(models.TextChoices):
        PASSWORD = "password", _("Password")
        MICROSOFT = "microsoft", _("Microsoft 365 (OAuth2)")

    is_on = models.BooleanField(_("turn the messages of this mailbox into petitions"), default=False)
    unit = models.ForeignKey(Unit, models.PROTECT, verbose_name=_("unit that receives them"), related_name="+")
    since = models.DateField(_("take messages received from"), default=timezone.localdate)
    host = models.CharField(_("IMAP server"), max_length=253, validators=[_ONE_WORD])
    security = models.CharField(_("encryption"), max_length=20, choices=Security, default=Security.TLS)
    port = models.PositiveIntegerField(
        _("port"), default=993, validators=[MinValueValidator(1), MaxValueValidator(65535)]
    )
    username = models.CharField(_("mailbox's user name"), max_length=254, validators=[_ONE_LINE])
    folder = models.CharField(_("folder"), max_length=200, default="INBOX", validators=[_ONE_LINE])
    sign_in = models.CharField(_("sign-in"), max_length=20, choices=SignIn, default=SignIn.PASSWORD)
    tenant = models.CharField(_("directory (tenant) ID"), max_length=253, blank=True, validators=[_ONE_WORD])
    client_id = models.CharField(_("application (client) ID"), max_length=100, blank=True, validators=[_ONE_WORD])
    # Not editable, which keeps it and the fields below out of forms and the audit trail.
    encrypted_secret = models.TextField(blank=True, editable=False)

    # A UID means something only within one generation: the same account, folder and UIDVALIDITY.
    generation = models.PositiveIntegerField(default=0, editable=False)
    uid_validity = models.BigIntegerField(null=True, editable=False)
    last_uid = models.BigIntegerField(default=0, editable=False)  # those up to it are taken or `Pending`
    renumbered_up_to = models.BigIntegerField(default=0, editable=False)  # listed as this generation began

    checked = models.DateTimeField(null=True, editable=False)  # the last poll that worked, to within seconds
    switched_on = models.DateTimeField(default=timezone.now, editable=False)
    error = models.CharField(max_length=500, blank=True, editable=False)
    failures = models.PositiveIntegerField(default=0, editable=False)  # in a row
    retry_at = models.DateTimeField(default=timezone.now, editable=False)
    failure_mailed = models.DateTimeField(null=True, editable=False)
    tray_mailed = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return str(_("Mailbox"))

    @classmethod
    def get(cls) -> Mailbox | None:
        return cls.objects.select_related("unit").first()

    @property
    def start(self) -> datetime:
        return timezone.make_aware(datetime.combine(self.since, time()), timezone.get_default_timezone())

    @property
    def unchecked_for(self) -> timedelta:
        return timezone.now() - max(self.checked or self.switched_on, self.switched_on)

    @property
    def is_failing(self) -> bool:
        return self.is_on and (bool(self.error) or self.unchecked_for > SILENT_FOR)

    @property
    def receiving_unit(self) -> Unit:
        return staffing.unit_to_receive(self.unit)


class Pending(models.Model):
    """A message that is on the server and has not been taken yet."""

    generation = models.PositiveIntegerField()
    uid = models.BigIntegerField()
    size = models.BigIntegerField()
    received = models.DateTimeField()  # by the mail server: the message's own date is whatever its sender wrote
    attempts = models.PositiveIntegerField(default=0)
    due = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["generation", "uid"], name="one_row_a_message")]

    @classmethod
    def stuck(cls) -> models.QuerySet[Pending]:
        return cls.objects.filter(attempts__gte=STUCK_AFTER).order_by("received")


class Fingerprint(models.Model):
    """A hash of a message that was taken. It outlives an erasure, or the message could come in again."""

    value = models.CharField(max_length=64, primary_key=True)


def original_path(message: TrayMessage, filename: str) -> str:
    return f"tray/{uuid.uuid4().hex}"


class TrayQuerySet(models.QuerySet["TrayMessage"]):
    def waiting(self) -> Self:
        return self.filter(set_aside=None)

    def visible_to(self, user: User, mailbox: Mailbox | None) -> Self:
        """As with petitions: the unit's clerks read what is not secret, and its prosecutors everything."""
        if not (mailbox and user.has_role(Role.CLERK, Role.PROSECUTOR)):
            return self.none()
        if mailbox.receiving_unit.pk not in user.unit_ids:
            return self.none()
        own = self.exclude(hidden_from=user)
        return own if user.is_prosecutor else own.filter(secret=False)


class TrayMessage(models.Model):
    """A message that did not become a petition or join one. The row is deleted if it does."""

    class Reason(models.TextChoices):
        UNREADABLE = "unreadable", _("Damaged, or too complex to read")
        EMPTY = "empty", _("No text and no attachment")
        AUTOMATED = "automated", _("Sent by a system or a mailing list")
        SPAM = "spam", _("Marked as spam by the mail server")
        OWN = "own", _("Sent from Triagem's own address")
        AUTOMATIC_REPLY = "automatic_reply", _("Automatic reply")
        BOUNCE = "bounce", _("Delivery report")
        OLD = "old", _("Written before the mailbox's first day")

    reason = models.CharField(max_length=20, choices=Reason)
    received = models.DateTimeField()
    set_aside = models.DateTimeField(null=True)  # from then on nobody is asked to look at it
    secret = models.BooleanField()  # it is sensitive, or has parts that screening did not read
    urgent = models.BooleanField()
    hidden_from = models.ManyToManyField(User, related_name="+")  # the staff whom it names
    sender = models.CharField(max_length=500)
    subject = models.CharField(max_length=200)
    original = models.FileField(upload_to=original_path)
    text = models.TextField()

    objects = TrayQuerySet.as_manager()

import secrets
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.ml.text import PhraseList, find_matter
from petitions.office.actors import Actor
from petitions.office.models import Area, Unit, User
from petitions.records import covering
from petitions.records.models.choices import OPEN, Channel, Identity, Outcome, Priority, Reason, Source, State
from petitions.records.models.scope import PetitionQuerySet
from petitions.records.validators import validate_account, validate_cpf

if TYPE_CHECKING:
    from petitions.records.models.additions import Addition

DUE_SOON = timedelta(days=3)
EXCERPT = 220
IDENTIFYING = ("name", "cpf", "contact")
# True of every petition with a received or returned forwarding, so statistics join no others to theirs.
ANSWERED = models.Q(acknowledged_at__isnull=False) | models.Q(returns__gt=0)
AWAITS_FEED = ~models.Q(feed_updated=models.F("updated"))
# Its area or, while it has none and is not closed, the suggested one. SQLite uses an index on an expression only
# if a query repeats it to the letter, so the empty string is not a parameter.
LISTED_AREA = Coalesce(
    "area",
    models.Func("outcome", "suggested_area", arg_joiner=" WHEN '' THEN ", template="CASE %(expressions)s END"),
    output_field=models.CharField(),
)
# What scopes, filters and statistics read. One index holds it all in date order, so that they never touch a text.
_FILTERED = (
    "state", "unit", "destination", "registered_by", "secret", "urgent", "priority", "returns", "area",
    "suggested_area", "clerk_area", "source", "outcome", "channel", "comarca", "municipality", "validated_at",
    "acknowledged_at",
)  # fmt: skip

# The [start, end] spans of a text that tell the facts. Empty if that is all of it.
type Matter = list[list[int]]


def as_matter(spans: Iterable[Sequence[int]], text: str) -> Matter:
    return [list(span) for span in spans if list(span) != [0, len(text)]]


def matter_in(text: str) -> Matter:
    return as_matter(find_matter(text), text)


def draw_lot() -> int:
    return secrets.randbits(31)


def _optional_key(model: type[models.Model], label: Any = None) -> Any:
    """A nullable foreign key with no index of its own."""
    return models.ForeignKey(
        model, models.PROTECT, verbose_name=label, null=True, blank=True, related_name="+", db_index=False
    )


class Petition(models.Model):
    """A citizen's account and its current state. How it got there is in the decisions and the audit trail."""

    state = models.CharField(_("status"), max_length=20, choices=State, default=State.WAITING)
    # Goes up when the text or the state changes, which is how a stale page is noticed.
    revision = models.PositiveIntegerField(default=0)
    unit = models.ForeignKey(
        Unit, models.PROTECT, verbose_name=_("unit"), related_name="petitions", db_index=False
    )
    destination = _optional_key(Unit)
    registered_by = _optional_key(User)
    lot = models.PositiveIntegerField(default=draw_lot)  # the random seed for draws among units

    created = models.DateTimeField(default=timezone.now)
    updated = models.DateTimeField(default=timezone.now)
    # Its position in the API's feed of changes, and the value of `updated` when it was given that position.
    feed_position = models.BigIntegerField(default=0)
    feed_updated = models.DateTimeField(default=datetime(1970, 1, 1, tzinfo=UTC))
    received = models.DateTimeField(_("received on"), default=timezone.now)
    validated_at = models.DateTimeField(null=True, blank=True)
    acknowledged_at = models.DateTimeField(null=True, blank=True)
    due = models.DateField(null=True, blank=True)
    extended = models.BooleanField(default=False)
    returns = models.PositiveSmallIntegerField(default=0)

    urgent = models.BooleanField(_("urgent"), default=False)
    # Stays when a person lowers the flag, so that software does not raise it again for the same text.
    urgent_reason = models.CharField(max_length=20, choices=Reason, blank=True)
    urgent_phrase = models.CharField(max_length=200, blank=True)
    urgent_passage = models.JSONField(null=True, blank=True)  # [start, end]
    escalate_at = models.DateTimeField(null=True, blank=True)  # set while nobody has answered the alert
    secret = models.BooleanField(_("secret"), default=False)
    secret_reason = models.CharField(max_length=20, choices=Reason, blank=True)  # also stays when lifted
    priorities = models.JSONField(_("legal priority"), default=list, blank=True)
    priority = models.PositiveSmallIntegerField(default=0)  # 2 for 80 or older, 1 for any other

    area = _optional_key(Area, _("area"))
    source = models.CharField(max_length=20, choices=Source, blank=True)
    secondary_areas = models.JSONField(default=list, blank=True)
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True)
    clerk_area = _optional_key(Area, _("area at the counter"))
    imported_area = _optional_key(Area)
    imported_reviewed = models.BooleanField(default=False)
    suggested_area = _optional_key(Area)  # empty while blind, so that no filter or count gives it away
    blind = models.BooleanField(default=False)  # until the first decision

    claimed_by = _optional_key(User)
    claimed_until = models.DateTimeField(null=True, blank=True)
    screened = models.BooleanField(default=False)  # by the risk model
    scored = models.BooleanField(default=False)  # by the model now serving
    redacted = models.BooleanField(default=False)

    key = models.UUIDField(null=True, blank=True, unique=True)  # idempotency key
    external_id = models.CharField(
        _("number in the official system"), max_length=200, null=True, blank=True, unique=True
    )
    batch = models.PositiveIntegerField(null=True, blank=True)  # the import that brought it
    channel = models.CharField(_("channel"), max_length=20, choices=Channel)
    municipality = models.CharField(_("municipality of the facts"), max_length=100, blank=True)
    comarca = models.CharField(_("comarca"), max_length=100, blank=True)
    identity = models.CharField(_("petitioner"), max_length=20, choices=Identity, default=Identity.IDENTIFIED)
    name = models.CharField(_("name"), max_length=200, blank=True)
    cpf = models.CharField(_("CPF"), max_length=14, blank=True, validators=[validate_cpf])
    contact = models.CharField(_("phone or e-mail"), max_length=200, blank=True)
    unsafe_to_contact = models.BooleanField(_("not safe to call or write"), default=False)
    covered = models.JSONField(default=list, blank=True)  # passages that staff covered by hand
    # Last, so that SQLite reaches the other columns without reading past it.
    text = models.TextField(_("account"), validators=[validate_account])
    # Null from an import or an upgrade until a worker has found it. Read it as `matter_spans`.
    matter = models.JSONField(null=True, blank=True, editable=False)

    objects = PetitionQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["state", "-urgent", "-priority", "received", "id"], name="queue_order"),
            # The last four columns let it cover the statistics of the backlog too.
            models.Index(
                fields=["state", "due", "id", "secret", "unit", "escalate_at", "received"], name="queue_deadlines"
            ),
            models.Index(fields=["state", "received", "id"], name="by_state"),
            models.Index(fields=["received", "id", *_FILTERED], name="by_date"),
            models.Index(LISTED_AREA, "received", "id", *_FILTERED, name="by_area"),
            models.Index(
                fields=["received", "id", *_FILTERED], name="secret_by_date", condition=models.Q(secret=True)
            ),
            models.Index(fields=["received", "id", *_FILTERED], name="answered_by_date", condition=ANSWERED),
            models.Index(fields=["feed_position"], name="in_feed"),
            models.Index(fields=["id"], name="to_feed", condition=AWAITS_FEED),
            models.Index(fields=["claimed_by"], name="claimed", condition=models.Q(claimed_by__isnull=False)),
            models.Index(fields=["escalate_at"], name="alerting", condition=models.Q(escalate_at__isnull=False)),
            models.Index(fields=["created"], name="labelled", condition=models.Q(imported_area__isnull=False)),
            models.Index(fields=["updated"], name="redactions", condition=models.Q(redacted=True)),
            models.Index(fields=["state", "id"], name="to_screen", condition=models.Q(screened=False)),
            models.Index(
                fields=["updated"], name="to_screen_first", condition=models.Q(screened=False, batch=None)
            ),
            models.Index(fields=["state", "id"], name="to_score", condition=models.Q(scored=False)),
            models.Index(fields=["id"], name="to_find_matter", condition=models.Q(matter__isnull=True)),
        ]

    def __str__(self) -> str:
        return self.protocol

    def get_absolute_url(self) -> str:
        return reverse("petition", args=[self.pk])

    def get_state_display(self) -> str:  # type: ignore[no-redef]
        """Django's own translates every choice, for each row of a list."""
        return str(State(self.state).label)

    @property
    def protocol(self) -> str:
        return f"{timezone.localtime(self.created, timezone.get_default_timezone()).year}-{self.pk:06d}"

    def change(self, **fields: Any) -> None:
        """Write just these fields, so that a worker's update and a person's never undo each other."""
        fields["updated"] = timezone.now()
        if "text" in fields:
            fields["matter"] = matter_in(fields["text"])
        for name, value in fields.items():
            setattr(self, name, value)
        vars(self).pop("readable_text", None)
        self.save(update_fields=fields)

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def unit_to_act(self) -> Unit:
        """Whose prosecutors it waits for. An outside body has none here."""
        return self.destination if self.destination and not self.destination.outside else self.unit

    @property
    def days_left(self) -> int | None:
        """None once the clock has stopped."""
        if not (self.due and self.is_open):
            return None
        return (self.due - timezone.localdate(timezone=timezone.get_default_timezone())).days

    @property
    def priority_labels(self) -> list[str]:
        return [str(priority.label) for priority in Priority if priority in self.priorities]

    @property
    def area_codes(self) -> set[str | None]:
        """Every area under which someone has filed it."""
        return {self.area_id, self.clerk_area_id, self.imported_area_id, *self.secondary_areas}

    @property
    def imported_source(self) -> str:
        if not self.imported_area_id:
            return ""
        return Source.IMPORTED_REVIEWED if self.imported_reviewed else Source.IMPORTED

    @property
    def secret_until_screened(self) -> bool:
        return self.secret_reason == Reason.UNSCREENED

    @property
    def has_covered_text(self) -> bool:
        return self.identity != Identity.IDENTIFIED or bool(self.covered)

    def readable(self, text: str) -> str:
        """A text for people to read: the same length, but without what is covered."""
        return covering.readable(self, text)

    @cached_property
    def readable_text(self) -> str:
        return self.readable(self.text)

    @property
    def matter_spans(self) -> Matter:
        return matter_in(self.text) if self.matter is None else self.matter

    @property
    def readable_matter(self) -> str:
        return "\n".join(self.readable_text[start:end] for start, end in self.matter_spans) or self.readable_text

    @property
    def excerpt(self) -> str:
        """For lists, which others see over one's shoulder: nothing of a secret petition."""
        return "" if self.secret else self.readable_matter[:EXCERPT]

    @property
    def urgent_evidence(self) -> str:
        if self.urgent_reason == Reason.MODEL and self.urgent_passage:
            return self.readable_text[slice(*self.urgent_passage)]
        if self.urgent_reason == Reason.PHRASE:
            return PhraseList([self.urgent_phrase]).quote(self.readable_text)
        return ""

    @cached_property
    def alarming_addition(self) -> Addition | None:
        """The latest that screening flagged. It has evidence of its own."""
        return self.additions.exclude(urgent_reason="").last()

    @property
    def readable_identity(self) -> dict[str, str]:
        shown = self.identity == Identity.IDENTIFIED
        return {field: getattr(self, field) if shown else "" for field in IDENTIFYING}

    def is_blind_for(self, actor: Actor) -> bool:
        """Whether to hide every hint of the area. Whoever registered the petition has already seen them."""
        return self.blind and isinstance(actor, User) and actor.pk != self.registered_by_id

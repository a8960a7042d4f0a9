"""Telling the citizen what was decided.

No decision creates a notice. `follow` compares what the citizen was last told with where the petition stands, so
every way to decide, forward, return or undo is covered, and a quick undo leaves nothing to say.
"""

from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.answers import acknowledgement
from petitions.answers.models import (
    BY_STAFF,
    GREETINGS,
    NOTICES,
    OUTSTANDING,
    AnswerSettings,
    Kind,
    Message,
    Status,
)
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.actors import Actor
from petitions.office.models import Role, User
from petitions.records import history
from petitions.records.models import Identity, Petition, State
from petitions.review import labelling
from petitions.routing import forwarding

GIVEN = {
    Kind.ACKNOWLEDGEMENT: audit.action("petition.acknowledgement_given", _("Acknowledgement sent")),
    Kind.DETAILS: audit.action("petition.request_given", _("The citizen was told of the request for details")),
    Kind.FORWARDING: audit.action("petition.forwarding_notified", _("The citizen was told of the forwarding")),
    Kind.CLOSING: audit.action("petition.closing_notified", _("The citizen was told of the closing")),
    Kind.CORRECTION: audit.action("petition.correction_notified", _("The citizen was told of the correction")),
}
UNREACHED = audit.action("petition.citizen_unreached", _("Recorded that the citizen could not be reached"))
SENT_AGAIN = audit.action("petition.message_queued_again", _("Asked for a message to be sent again"))

OVERDUE = timedelta(hours=1)  # a message that the mail server has not taken by then is for staff to give
_WITH_A_UNIT = (State.FORWARDED, State.VALIDATED, State.RECEIVED, State.REFERRED)


class News(NamedTuple):
    """What a notice says."""

    kind: str
    reason: str = ""
    unit_id: int | None = None

    @classmethod
    def of(cls, message: Message) -> News:
        return cls(message.kind, message.reason, message.unit_id)


UNDECIDED = News(Kind.CORRECTION)


def news_of(petition: Petition) -> News:
    if petition.state == State.CLOSED and (decision := labelling.current_decision(petition)):
        return News(Kind.CLOSING, reason=decision.closing_reason)
    if petition.state in _WITH_A_UNIT:
        return News(Kind.FORWARDING, unit_id=forwarding.current_destination(petition))
    return UNDECIDED


def last_told(petition: Petition) -> Message | None:
    """The last notice that the citizen has, or may have. One that they have appealed needs no correction."""
    last = _last_reached(petition)
    return None if last is None or last.ended else last


def current(petition: Petition) -> Message | None:
    """The notice that says where the petition stands, given or not."""
    last = _standing(petition).last()
    return last if last and not last.ended and News.of(last) == news_of(petition) else None


def follow(petition: Petition, send_at: datetime | None) -> Message | None:
    """Bring a locked petition's notices up to date, and return the current one."""
    if petition.redacted:
        return None
    told, news = last_told(petition), news_of(petition)
    reached = _last_reached(petition)
    newer = _standing(petition).filter(pk__gt=reached.pk if reached else 0, ended=None)
    has_news = news != (News.of(told) if told else UNDECIDED)
    kept = next((each for each in newer if has_news and News.of(each) == news), None)
    newer.exclude(pk=kept.pk if kept else 0).update(status=Status.CANCELLED, send_at=None)
    if has_news and not kept:
        Message.objects.create(petition=petition, send_at=send_at, replaces=told is not None, **news._asdict())
    return current(petition)


def holds(message: Message) -> bool:
    """Whether what it says is still so."""
    return message == current(message.petition) if message.kind in NOTICES else not message.ended


def require_holds(message: Message) -> None:
    if not holds(message):
        raise Conflict(gettext("The petition has moved on since this was written, so it must not be given."))


def last_day_to_appeal(notified: date, config: AnswerSettings) -> date:
    return notified + timedelta(days=config.appeal_days)


def mark_given(actor: Actor, message: Message, status: Status, day: date | None = None) -> None:
    """The first way in which it reaches the citizen counts, and starts the time to appeal."""
    if message.given:
        return
    now, details = timezone.now(), dict[str, Any]()
    given = now - (timezone.localdate() - day) if day else now
    if message.kind == Kind.CLOSING:
        config = AnswerSettings.get()
        message.change(until=last_day_to_appeal(timezone.localdate(given), config))
        details["days"] = config.appeal_days
    message.change(status=status, given=given, send_at=None)
    if action := GIVEN.get(Kind(message.kind)):
        history.log(actor, action, message.petition, **details)


@transaction.atomic
def prepare(user: User, petition_id: int) -> Message:
    """For staff who have the citizen in front of them, and cannot wait for the worker."""
    petition = _lock(user, petition_id)
    if (notice := follow(petition, None)) is None:
        raise Refusal(gettext("There is no decision to tell the citizen of."))
    return notice


@transaction.atomic
def record_delivery(user: User, petition_id: int, message_id: int, how: str, day: date | None = None) -> None:
    message = _own(_lock(user, petition_id), message_id)
    if how not in BY_STAFF:
        raise ValueError(how)
    if message.given or (message.status == how == Status.UNREACHED):
        action = GIVEN[Kind(message.kind)] if message.given else UNREACHED
        history.require_repeat(user, message.petition, action)
    elif day and not timezone.localdate(message.created) <= day <= timezone.localdate():
        raise Refusal(gettext("The date cannot be in the future, or before the notice was written."))
    elif how == Status.UNREACHED:
        message.change(status=how, send_at=None)
        history.log(user, UNREACHED, message.petition)
    else:
        mark_given(user, message, Status(how), day)


@transaction.atomic
def send_again(user: User, petition_id: int, message_id: int) -> None:
    """Software never repeats a message that may have gone. The Message-ID stays, so that a copy can be dropped."""
    message = _own(_lock(user, petition_id), message_id)
    if message.status in (Status.UNSURE, Status.FAILED):
        message.change(status=Status.PENDING, send_at=timezone.now())
        history.log(user, SENT_AGAIN, message.petition)
    else:
        history.require_repeat(user, message.petition, SENT_AGAIN)


def to_deliver(user: User) -> QuerySet[Message]:
    """What the person's units owe and e-mail has not given. A first notice of forwarding is only a courtesy."""
    petitions = (
        Petition.objects.visible_to(user).filter(unit__in=user.unit_ids).exclude(identity=Identity.ANONYMOUS)
    )
    # Two lookups, each by its own index, or every forwarding that was never mailed would be read.
    compulsory = Message.objects.filter(status__in=OUTSTANDING, kind__in=[Kind.CLOSING, Kind.DETAILS])
    corrections = Message.objects.filter(status__in=OUTSTANDING, replaces=True)
    owed = Q(pk__in=compulsory.values("pk").union(corrections.values("pk"), all=True))
    stuck = Q(send_at=None) | Q(send_at__lte=timezone.now(), created__lt=timezone.now() - OVERDUE)
    later = Message.objects.filter(petition=OuterRef("petition"), pk__gt=OuterRef("pk"), kind__in=NOTICES)
    outstanding = Message.objects.filter(owed, stuck, petitions.as_exists(), ended=None)
    return outstanding.filter(~Exists(later.exclude(status=Status.CANCELLED))).order_by("pk")


def _last_reached(petition: Petition) -> Message | None:
    reached = Q(given__isnull=False) | Q(mailed__isnull=False) | Q(ended__isnull=False)
    return petition.messages.filter(reached, kind__in=NOTICES).order_by("pk").last()


def _standing(petition: Petition) -> QuerySet[Message]:
    return petition.messages.filter(kind__in=NOTICES).exclude(status=Status.CANCELLED).order_by("pk")


def _lock(user: User, petition_id: int) -> Petition:
    user.require(Role.CLERK, Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    acknowledgement.require_answerable(petition)
    return petition


def _own(petition: Petition, message_id: int) -> Message:
    message = get_object_or_404(petition.messages.exclude(kind__in=GREETINGS), pk=message_id)
    require_holds(message)
    return message

"""What comes back: further information, and replies and bounces by e-mail."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.answers import acknowledgement, codes, details, safety
from petitions.answers.models import Kind, Message, Status
from petitions.intake import additions
from petitions.intake.attachments import Upload
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import CITIZEN, SYSTEM
from petitions.office.models import AuditEntry, Role, User
from petitions.records import history, parts
from petitions.records.models import Addition, Petition, State
from petitions.records.states import TO_REVIEW

BOUNCED = audit.action("petition.message_bounced", _("A message to the citizen bounced"))

DAILY_LIMIT = 20  # additions to one petition
UNREAD_FOR = timedelta(days=90)
_FROM_THE_CITIZEN = (Addition.Kind.REPLY, Addition.Kind.INFORMATION)
_TOKEN = re.compile(r"\b[0-9a-f]{32}(?=@)")


@transaction.atomic
def receive(
    petition: Petition, text: str, attachments: Sequence[Upload] = (), *, by_mail: bool = False
) -> Addition:
    """From a citizen whose code, or whose reply's proof, the caller has checked."""
    origin = Petition.objects.lock(parts.origin(petition).pk)
    today = petition.additions.filter(kind__in=_FROM_THE_CITIZEN, created__gt=timezone.now() - timedelta(days=1))
    if today.count() >= DAILY_LIMIT:
        limit = gettext("A petition takes up to %(limit)s messages a day. Send this one tomorrow.")
        raise Refusal(limit % {"limit": DAILY_LIMIT})
    kind = Addition.Kind.REPLY if by_mail else Addition.Kind.INFORMATION
    addition = additions.add(CITIZEN, petition, kind, text, attachments)
    details.note_answer(CITIZEN, petition, addition)
    if by_mail and not acknowledgement.has_code(origin) and (correspondence := codes.correspondence_of(origin)):
        acknowledgement.follow_contact(correspondence)
        acknowledgement.confirm(CITIZEN, correspondence)
    return addition


@transaction.atomic
def record(user: User, petition_id: int, text: str) -> None:
    """What the citizen told staff at the counter, by phone or by letter."""
    user.require(Role.CLERK, Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    details.note_answer(user, petition, additions.add(user, petition, Addition.Kind.INFORMATION, text))


def petition_replied_to(sender: str, message_ids: Iterable[str]) -> Petition | None:
    """A reply belongs if it quotes our Message-ID, and comes from where that went, which is still the contact.

    A protocol in the subject proves nothing, since anyone can guess one.
    """
    for message in quoted(message_ids).filter(address=sender.strip().lower()).order_by("-pk"):
        correspondence = codes.correspondence_of(message.petition)
        if correspondence and safety.address_of(correspondence.petition, correspondence) == message.address:
            return correspondence.petition if message.petition.state == State.WITHDRAWN else message.petition
    return None


@transaction.atomic
def bounced(message_ids: Iterable[str]) -> bool:
    """Return whether the bounce is of a message of ours. A notice then counts as not given."""
    found = list(quoted(message_ids))
    Petition.objects.lock_each([message.petition_id for message in found])
    for message in found:
        message.refresh_from_db()
        if message.status in (Status.SENT, Status.UNSURE):
            until = None if message.kind == Kind.CLOSING else message.until
            message.change(status=Status.FAILED, given=None, until=until)
            history.log(SYSTEM, BOUNCED, message.petition)
    return bool(found)


def unread(user: User) -> QuerySet[Addition]:
    """What citizens sent to petitions that no queue shows any more, until a prosecutor opens them."""
    decided = Petition.objects.visible_to(user).exclude(state__in=TO_REVIEW).filter(unit__in=user.unit_ids)
    opened = AuditEntry.objects.filter(
        petition_id=OuterRef("petition"), created__gt=OuterRef("created"), user__is_prosecutor=True
    )
    # Not an exact match, so that SQLite uses the index on the petition and not the one on the action.
    opened = opened.filter(action__contains=history.OPENED)
    recent = Addition.objects.filter(kind__in=_FROM_THE_CITIZEN, created__gt=timezone.now() - UNREAD_FOR)
    return recent.filter(decided.as_exists(), ~Exists(opened))


def quoted(message_ids: Iterable[str]) -> QuerySet[Message]:
    tokens = _TOKEN.findall(" ".join(message_ids))[:100]
    return Message.objects.filter(token__in=tokens).exclude(mailed=None)

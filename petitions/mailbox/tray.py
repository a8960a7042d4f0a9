"""What staff do with the messages that became no petition."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.jobs.queues import LONG, job
from petitions.lib.errors import Conflict
from petitions.mailbox import quotes, receiving
from petitions.mailbox.models import Mailbox, TrayMessage, TrayQuerySet
from petitions.mailbox.parsed import parse, unparsed
from petitions.office import audit
from petitions.office.actors import SYSTEM, Actor
from petitions.office.models import User
from petitions.records import history
from petitions.records.models import Petition

OPENED = audit.action("tray.opened", _("Opened a message in the tray"))
DOWNLOADED = audit.action("tray.downloaded", _("Downloaded a message in the tray"))
SET_ASIDE = audit.action("tray.set_aside", _("Set a message in the tray aside"))
ACCEPTED = audit.action("petition.taken_from_tray", _("Took the message from the tray"))

KEPT_FOR = timedelta(days=30)  # once set aside
PARSE_SECONDS = 10


def visible_to(user: User) -> TrayQuerySet:
    return TrayMessage.objects.visible_to(user, Mailbox.get())


def read(user: User, message_id: int, action: str = OPENED) -> TrayMessage:
    message = get_object_or_404(visible_to(user), pk=message_id)
    audit.record(user, action, tray_message=message.pk)
    return message


def accept(user: User, message_id: int) -> Petition:
    """Handle it as a citizen's: it joins the petition that it provably answers, or becomes a new one."""
    return _deliver(user, _require(visible_to(user), message_id))


@transaction.atomic
def set_aside(user: User, message_id: int) -> None:
    """It can still be read and accepted, until it is deleted."""
    message = _require(visible_to(user), message_id)
    if TrayMessage.objects.waiting().filter(pk=message.pk).update(set_aside=timezone.now()):
        audit.record(user, SET_ASIDE, tray_message=message.pk)


def forget(mentions: Callable[[str], bool], names: Callable[[str], bool]) -> int:
    """For an erasure. Return how many messages were deleted.

    Someone else's that still waits and `names` the person may report them. It becomes a petition, which the
    request then finds by that name, so that a prosecutor chooses what to cover in it.
    """
    messages = TrayMessage.objects.iterator(chunk_size=100)
    deleted = 0
    for message in [each for each in messages if mentions(each.sender) or mentions(each.text)]:
        is_report = names(message.text) and message.reason not in receiving.NEVER_BY_ITSELF
        if message.set_aside or mentions(message.sender) or not is_report:
            _delete(message)
            deleted += 1
        else:
            with suppress(Conflict):  # a clerk has just registered it
                _deliver(SYSTEM, message)
    return deleted


@job(LONG, every=600)
def delete_old_messages() -> None:
    old = TrayMessage.objects.filter(set_aside__lt=timezone.now() - KEPT_FOR).only("original")
    for message in old[:1000]:
        _delete(message)


def _deliver(actor: Actor, message: TrayMessage) -> Petition:
    with message.original.open() as file:
        original = file.read()
    original, parsed = quotes.without_ours(
        original, parse([original], seconds=PARSE_SECONDS)[0] or unparsed(original)
    )

    def on_save(petition: Petition) -> None:
        _delete(_require(TrayMessage.objects.select_for_update(), message.pk))
        history.log(actor, ACCEPTED, petition)

    return receiving.deliver(Mailbox.objects.get(), original, parsed, message.received, on_save)


def _require(messages: TrayQuerySet, message_id: int) -> TrayMessage:
    if (message := messages.filter(pk=message_id).first()) is None:
        raise Conflict(gettext("This message is no longer in the tray."))
    return message


@transaction.atomic
def _delete(message: TrayMessage) -> None:
    message.original.delete(save=False)
    message.delete()

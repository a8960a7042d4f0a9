"""What an administrator sets."""

from contextlib import suppress

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.jobs.queues import enqueue
from petitions.lib.errors import Refusal
from petitions.mailbox import credentials
from petitions.mailbox.models import STUCK_AFTER, Mailbox, Pending
from petitions.mailbox.polling import poll_mailbox
from petitions.office import audit
from petitions.office.actors import Actor
from petitions.office.models import Role

CHANGED = audit.action("mailbox.changed", _("Changed the settings of the mailbox"))
SECRET_CHANGED = audit.action("mailbox.secret_changed", _("Typed the mailbox's password"))
DROPPED = audit.action("mailbox.dropped", _("Changed the mailbox before all its messages were taken"))

SETTINGS = (
    "is_on", "unit", "since", "host", "security", "port", "username", "folder", "sign_in", "tenant", "client_id",
)  # fmt: skip
# These decide who is sent the secret, so whoever changes one must know it.
_RECIPIENT = {"host", "security", "port", "username", "sign_in", "tenant", "client_id"}
_FOLDER = {"host", "port", "username", "folder"}
_THIS_MACHINE = ("127.0.0.1", "::1", "localhost")


@transaction.atomic
def save_settings(actor: Actor, secret: str = "", **settings: object) -> Mailbox:
    """`settings` are among `SETTINGS`. A blank `secret` keeps the stored one."""
    actor.require(Role.ADMINISTRATOR)
    mailbox = Mailbox.objects.select_for_update().first() or Mailbox(pk=1)
    changed = {name for name in SETTINGS if name in settings and settings[name] != getattr(mailbox, name, None)}
    if changed & _FOLDER:
        _require_drained(mailbox)
    for name in changed:
        setattr(mailbox, name, settings[name])
    _check(mailbox)
    if secret:
        audit.record(actor, SECRET_CHANGED)
    elif changed & _RECIPIENT or not mailbox.encrypted_secret:
        raise Refusal(gettext("Type the password or client secret. A new server or account needs it again."))
    with suppress(credentials.CredentialsRefused):  # the next poll says so, and switching off must still work
        mailbox.encrypted_secret = credentials.encrypt(secret or credentials.secret_of(mailbox))
    if changed & {*_FOLDER, "since"}:
        mailbox.generation, mailbox.uid_validity, mailbox.last_uid = mailbox.generation + 1, None, 0
        if dropped := Pending.objects.all().delete()[0]:
            audit.record(actor, DROPPED, count=dropped)
    if "is_on" in changed:
        mailbox.switched_on = timezone.now()
    if changed or secret:
        mailbox.checked, mailbox.error, mailbox.failures = None, "", 0
    audit.save(actor, CHANGED, mailbox)
    try_now(actor)
    return mailbox


def try_now(actor: Actor) -> None:
    """End the pause after a failure."""
    actor.require(Role.ADMINISTRATOR)
    Mailbox.objects.update(retry_at=timezone.now())
    Pending.stuck().update(due=timezone.now())
    enqueue(poll_mailbox)


def _require_drained(mailbox: Mailbox) -> None:
    """Unless they cannot be taken from there, and changing it is the only way out."""
    waiting = Pending.objects.filter(attempts__lt=STUCK_AFTER).count()
    if waiting and not mailbox.error:
        text = gettext("Messages still to take from this mailbox: %(count)s. Leave it on until they are in.")
        raise Refusal(text % {"count": waiting})


def _check(mailbox: Mailbox) -> None:
    if mailbox.security == Mailbox.Security.NONE and mailbox.host not in _THIS_MACHINE:
        raise Refusal(
            gettext("Choose TLS or STARTTLS, or the password and the messages would travel unprotected.")
        )
    if mailbox.sign_in == Mailbox.SignIn.MICROSOFT and not (mailbox.tenant and mailbox.client_id):
        raise Refusal(gettext("Microsoft 365 needs the directory ID and the application ID."))
    if mailbox.since > timezone.localdate():
        raise Refusal(gettext("The first day cannot be in the future."))
    if mailbox.since.year < 2000:
        raise Refusal(gettext("Check the year of this date."))

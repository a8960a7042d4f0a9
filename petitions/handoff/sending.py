"""The worker that e-mails the PDFs, each at most once.

SMTP cannot say whether a message that was cut off arrived. So SENDING is committed before its first byte, only
a refusal leads to another attempt, and anything else leaves the message UNCERTAIN until a person settles it.
"""

from datetime import timedelta
from smtplib import SMTPDataError

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.handoff import contents
from petitions.handoff.models import UNDER_WAY, Dossier, Status, locked
from petitions.inbox import receiving
from petitions.jobs import heartbeats
from petitions.jobs.models import MailFailure
from petitions.jobs.queues import SHORT, job
from petitions.office import audit, mail
from petitions.office.actors import SYSTEM
from petitions.office.models import Office, User
from petitions.records import history
from petitions.routing.models import Forwarding

MAILED = audit.action("petition.mailed", _("Sent the PDF by e-mail"))
FAILED = audit.action("petition.mail_failed", _("The e-mail was not sent"))
UNCERTAIN = audit.action("petition.mail_uncertain", _("The e-mail was interrupted"))

CHANGED = _("The petition changed after this was asked for. Check it and ask again.")
LEASE = timedelta(minutes=10)
MAX_ATTEMPTS = 6  # when the server says to try later: after 1, 2, 4, 8 and 16 minutes


class _Withdrawn(Exception):
    """While the server was being reached, the message was cancelled, or another worker took it."""


@job(SHORT, every=60, threaded=True)
def send_dossiers() -> None:
    due = Dossier.objects.filter(status__in=[Status.QUEUED, Status.SENDING], due__lte=timezone.now())
    for dossier in due.order_by("pk"):
        heartbeats.advance()
        if dossier.status == Status.SENDING:
            _interrupt(dossier, gettext("The worker stopped while sending."))
        elif down := MailFailure.objects.filter(address=MailFailure.SERVER, retry_at__gt=timezone.now()).first():
            Dossier.objects.filter(pk=dossier.pk, status=Status.QUEUED).update(error=down.error)
        else:
            _send(dossier)


def hold_after_restore() -> None:
    """A message that was waiting when the backup was made has probably gone since."""
    waiting = Dossier.objects.filter(status__in=UNDER_WAY).exclude(address="")
    waiting.update(status=Status.UNCERTAIN, error=gettext("It was waiting when the restored backup was made."))


def record_sent(user: User, dossier: Dossier) -> None:
    """The caller holds the petition's lock. If it was recalled in the last seconds, only its history tells."""
    dossier.move(Status.SENT)
    history.log(user, MAILED, dossier.petition, people=[dossier.address])
    if _is_awaited(dossier):
        receiving.hand_off(user, dossier.petition)


def fail(dossier: Dossier, error: str) -> None:
    """The caller holds the petition's lock."""
    dossier.file.delete(save=False)
    dossier.move(Status.FAILED, error)
    if dossier.address:
        history.log(SYSTEM, FAILED, dossier.petition, people=[dossier.address])


def _send(dossier: Dossier) -> None:
    with locked(dossier, Status.QUEUED) as current:
        if not (current and _may_go(current)):
            return
        message = _message(current)
    status = Status.QUEUED

    def before_data() -> None:
        nonlocal status
        with locked(dossier, Status.QUEUED) as current:
            if current and _may_go(current):
                current.status, current.due = Status.SENDING, timezone.now() + LEASE
                current.save()
                status = Status.SENDING
        if status != Status.SENDING:
            raise _Withdrawn

    try:
        mail.deliver(message, before_data)
    except _Withdrawn:
        return
    except (OSError, ValueError) as error:  # the latter for a malformed address
        if status == Status.SENDING and not isinstance(error, SMTPDataError):
            _interrupt(dossier, mail.describe(error))
        else:
            _retry_or_fail(dossier, status, error)
        return
    with locked(dossier, Status.SENDING, Status.UNCERTAIN) as current:
        if current:
            record_sent(current.user, current)


def _may_go(dossier: Dossier) -> bool:
    """It fails one that no longer may. The caller holds the petition's lock."""
    if obstacle := _obstacle(dossier):
        fail(dossier, obstacle)
    return not obstacle


def _obstacle(dossier: Dossier) -> str:
    if not settings.MAIL_IS_SET_UP:
        return gettext("E-mail is not set up.")
    if not (_is_awaited(dossier) and receiving.to_hand_off(dossier.user).contains(dossier.petition)):
        return gettext("It is no longer waiting to be handed to that body.")
    if dossier.address != dossier.forwarding.destination.email:  # type: ignore[union-attr]
        return gettext("The outside body's address has changed.")
    return "" if dossier.file and dossier.is_current else str(CHANGED)


def _is_awaited(dossier: Dossier) -> bool:
    return Forwarding.objects.filter(pk=dossier.forwarding_id or 0, status=Forwarding.Status.SENT).exists()


def _message(dossier: Dossier) -> EmailMessage:
    petition, user = dossier.petition, dossier.user
    subject = " ".join(f"{contents.subject(petition)} – {Office.get()}".split())
    body = f"{petition.readable(dossier.letter)}\n\n" + "\n".join(contents.signature(dossier))
    message = EmailMessage(
        subject, body.strip(), to=[dossier.address], reply_to=[user.email] if user.email else []
    )
    with dossier.file.open() as file:
        message.attach(dossier.filename, file.read(), "application/pdf")
    return message


def _retry_or_fail(dossier: Dossier, status: Status, error: Exception) -> None:
    """For a message that surely did not go."""
    reply = mail.describe(error)
    with locked(dossier, status) as current:
        if current is None:
            return
        if mail.is_backing_off():  # the fault is the server's, whose back-off sets the pace
            current.move(Status.QUEUED, reply)
        elif reply.startswith("5") or isinstance(error, ValueError) or current.attempts + 1 >= MAX_ATTEMPTS:
            fail(current, reply)
        else:
            current.status, current.error = Status.QUEUED, reply[:300]
            current.due = timezone.now() + timedelta(minutes=2**current.attempts)
            current.attempts += 1
            current.save()


def _interrupt(dossier: Dossier, error: str) -> None:
    with locked(dossier, Status.SENDING) as current:
        if current:
            current.move(Status.UNCERTAIN, error)
            history.log(SYSTEM, UNCERTAIN, current.petition, people=[current.address])

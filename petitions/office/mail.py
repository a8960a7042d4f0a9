"""E-mail, with a back-off while the server fails. A message to staff says that something waits, and never what."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from smtplib import SMTPAuthenticationError, SMTPRecipientsRefused, SMTPResponseException

from django.conf import settings
from django.core.mail import EmailMessage, mailers, send_mail
from django.db.models import Q, QuerySet
from django.utils import timezone

from petitions.jobs import heartbeats
from petitions.jobs.models import MailFailure
from petitions.office.models import User
from petitions.office.smtp import EmailBackend

# The first and the longest pause of the exponential back-off. Repeating a wrong password can lock the mailbox.
BACK_OFF = (timedelta(seconds=15), timedelta(minutes=10))
PASSWORD_BACK_OFF = (timedelta(minutes=10), timedelta(hours=1))

logger = logging.getLogger(__name__)


def send(user: User, subject: str, body: str) -> bool:
    """Try now, even during a back-off, and return whether the mail server took the message."""
    try:
        if not send_mail(subject, f"{body}\n\n{settings.TRIAGEM_URL}/\n", None, [user.email]):
            return False
    except (OSError, ValueError) as error:  # the latter for a malformed address
        logger.warning("Could not send mail: %s", error)
        # One person's address must not hold up everybody's mail.
        is_personal = isinstance(error, SMTPRecipientsRefused) or f"address {user.email!r}" in str(error)
        back_off(user.email if is_personal else MailFailure.SERVER, error)
        return False
    MailFailure.objects.filter(address__in=[MailFailure.SERVER, user.email]).delete()
    return True


def deliver(message: EmailMessage, before_data: Callable[[], None]) -> None:
    """Send a message that must not go twice, and raise what went wrong.

    `before_data` runs at the last moment at which the message is surely unsent, and stops it by raising.
    """
    mailer = mailers.default
    try:
        mailer.open()
    except OSError as error:
        logger.warning("Could not send mail: %s", error)
        back_off(MailFailure.SERVER, error)
        raise
    try:
        if isinstance(mailer, EmailBackend):
            mailer.connection.before_data = before_data  # type: ignore[union-attr]
        else:
            before_data()
        mailer.send_messages([message])
    finally:
        with suppress(OSError):  # a failed goodbye does not unsend it
            mailer.close()
    MailFailure.objects.filter(address=MailFailure.SERVER).delete()


def is_backing_off() -> bool:
    return MailFailure.objects.filter(address=MailFailure.SERVER, retry_at__gt=timezone.now()).exists()


def reachable(people: QuerySet[User]) -> Iterator[User]:
    """Those whom a periodic job may write to now. It stops as soon as the server fails."""
    if settings.MAIL_IS_SET_UP:
        for person in people.exclude(email=""):
            own = MailFailure.objects.filter(address__in=[MailFailure.SERVER, person.email])
            if not own.filter(retry_at__gt=timezone.now()).exists():
                heartbeats.advance()
                yield person


def failures() -> QuerySet[MailFailure]:
    """The server's failure, and those of addresses that are still in use."""
    current = Q(address=MailFailure.SERVER) | Q(address__in=User.objects.people().values("email"))
    rows = MailFailure.objects.filter(current).order_by("address")
    return rows if settings.MAIL_IS_SET_UP else rows.none()


def back_off(address: str, error: Exception) -> None:
    first, longest = PASSWORD_BACK_OFF if isinstance(error, SMTPAuthenticationError) else BACK_OFF
    earlier = MailFailure.objects.filter(address=address).values_list("count", flat=True).first() or 0
    retry_at = timezone.now() + min(first * 2 ** min(earlier, 10), longest)
    fields = {"error": describe(error)[:300], "count": earlier + 1, "retry_at": retry_at}
    MailFailure.objects.update_or_create(address=address, defaults=fields)


def describe(error: Exception) -> str:
    """The server's own reply, if it gave one."""
    match error:
        case SMTPRecipientsRefused(recipients=refused):
            code, reply = next(iter(refused.values()))
        case SMTPResponseException():
            code, reply = error.smtp_code, error.smtp_error  # type: ignore[assignment]
        case _:
            return f"{type(error).__name__}: {error}"
    return f"{code} {reply.decode(errors='replace') if isinstance(reply, bytes) else reply}"

"""E-mail to staff. A message says that something waits, and never what."""

import logging
import time
from collections.abc import Iterator

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import QuerySet

from petitions.office.models import User

logger = logging.getLogger(__name__)


def send(user: User, subject: str, body: str) -> bool:
    """Return whether the mail server took the message."""
    try:
        return bool(send_mail(subject, f"{body}\n\n{settings.TRIAGEM_URL}/\n", None, [user.email]))
    except OSError as error:
        logger.warning("Could not send mail: %s", error)
        return False


def in_turn(people: QuerySet[User], seconds: float) -> Iterator[User]:
    """As many as can be written to in that time: a mail server that hangs must not hold up a worker's queue."""
    end = time.monotonic() + seconds
    # In random order, so that addresses that always fail cannot use up every turn.
    for person in people.exclude(email="").order_by("?"):
        yield person
        if time.monotonic() > end:
            return

"""E-mail to staff. A message says that something waits, and never what."""

import logging

from django.conf import settings
from django.core.mail import send_mail

from petitions.office.models import User

logger = logging.getLogger(__name__)


def send(user: User, subject: str, body: str) -> bool:
    """Return whether the mail server took the message."""
    try:
        return bool(send_mail(subject, f"{body}\n\n{settings.TRIAGEM_URL}/\n", None, [user.email]))
    except OSError as error:
        logger.warning("Could not send mail: %s", error)
        return False

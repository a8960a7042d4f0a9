"""Finding the e-mail address in a petition's contact, which is free text."""

import hashlib
import re
from email.utils import parseaddr

from django.conf import settings

_ADDRESS = re.compile(r"(?<![^\s,;:/|<(\[\"'])[a-z0-9_][a-z0-9_.+'=-]*@(?:[a-z0-9-]+\.)+[a-z]{2,}(?![\w@])")
_ROBOT = re.compile(r"(mailer-daemon|postmaster|(no|do.?not|nao).?(reply|respond\w*))\b.*@")


def find_in(contact: str, *, prefer: str = "") -> str:
    found = _ADDRESS.findall(contact.lower())
    return prefer if prefer in found else next(iter(found), "")


def key_of(address: str) -> str:
    """The same for every spelling that common providers deliver to one mailbox."""
    name, _at, domain = address.partition("@")
    return hashlib.sha256(f"{name.partition('+')[0].replace('.', '')}@{domain}".encode()).hexdigest()


def sender() -> str:
    return parseaddr(settings.DEFAULT_FROM_EMAIL)[1].lower()


def would_loop(address: str, reply_to: str) -> bool:
    """Whether it is the office's own, or one that no person reads."""
    return key_of(address) in (key_of(sender()), key_of(reply_to.lower())) or bool(_ROBOT.match(address))

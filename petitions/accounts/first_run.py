"""The link that creates the first account. It proves access to the server, and works while there is none."""

from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from petitions.accounts import staff
from petitions.lib.errors import Conflict
from petitions.office.actors import SYSTEM
from petitions.office.models import Unit, User


def is_pending() -> bool:
    return not User.objects.exists()


def link() -> str | None:
    return settings.TRIAGEM_URL + reverse("first_run", args=[_key()]) if is_pending() else None


def is_key(key: str) -> bool:
    return constant_time_compare(key, _key())


@staff.keeping_an_administrator()
def create_first_user(**fields: Any) -> User:
    if not is_pending():
        raise Conflict(_("The first account has already been created."))
    units = Unit.objects.filter(outside=False, active=True).order_by("pk")[:1]
    fields["is_administrator"] = True
    return staff.create(SYSTEM, **fields, units=units)


def _key() -> str:
    return salted_hmac("first run", "", algorithm="sha256").hexdigest()[:32]

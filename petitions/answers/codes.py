"""The secret code, with which a citizen follows a petition without an account."""

import re

from django.db import transaction
from django.utils.crypto import constant_time_compare, get_random_string
from django.utils.translation import gettext_lazy as _

from petitions.answers.models import AnswerSettings, Correspondence
from petitions.office import audit
from petitions.office.actors import Actor
from petitions.records import history, parts
from petitions.records.models import Petition

REPLACED = audit.action("petition.code_replaced", _("Issued a new secret code"))

ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # without 0, O, 1, I and L, which are misread
LENGTH = 12  # 59 bits
_PROTOCOL = re.compile(r"[0-9]{4}\W*([0-9]{1,12})")


def new_code() -> str:
    return get_random_string(LENGTH, ALPHABET)


def formatted(code: str) -> str:
    return "-".join(re.findall(".{4}", code))


def correspondence_of(petition: Petition) -> Correspondence | None:
    return Correspondence.objects.filter(petition=parts.origin(petition)).select_related("petition").first()


def number_in(protocol: str) -> int:
    typed = _PROTOCOL.fullmatch(protocol.strip())
    return int(typed[1]) if typed else 0


def petition_for(protocol: str, code: str) -> Petition | None:
    """The petition as the citizen filed it, also from the protocol of one of its parts. Callers slow guessing."""
    petition = Petition.objects.filter(pk=number_in(protocol)).first()
    if not (petition and protocol.strip()[:4] == petition.protocol[:4] and AnswerSettings.get().enabled):
        return None
    found = correspondence_of(petition)
    matches = found and constant_time_compare(found.code, re.sub(r"[\W_]", "", code).upper())
    return found.petition if found and matches else None


@transaction.atomic
def replace(actor: Actor, correspondence: Correspondence) -> str:
    """The earlier code stops working at once."""
    correspondence.code = new_code()
    correspondence.save(update_fields=["code"])
    history.log(actor, REPLACED, correspondence.petition)
    return formatted(correspondence.code)

"""A citizen's report becomes a petition, once however often it is sent."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from django.core.files import File
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.answers import codes
from petitions.answers.acknowledgement import open_correspondence
from petitions.intake import attachments
from petitions.intake.registration import Registrar, register
from petitions.lib.compiled import compiled
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import CITIZEN, SYSTEM
from petitions.office.models import Unit
from petitions.office.places import comarca_of
from petitions.office.staffing import has_decider, unit_to_receive
from petitions.portal.models import Portal
from petitions.records import history
from petitions.records.models import Attachment, Channel, Identity, Petition
from petitions.records.models.petition import matter_in
from petitions.routing.models import Rule
from petitions.routing.rules import RuleBook

IN_FLOOD = audit.action("petition.in_flood", _("Arrived among an unusual number of reports"))
# Long enough for a retry on a bad connection. Later, it may be someone else going back in the browser's history.
CODE_SHOWN_FOR = timedelta(hours=1)


@dataclass
class Report:
    """A validated form."""

    ticket: uuid.UUID  # random, given out with the form, and never stored
    text: str
    identity: str
    municipality: str = ""
    name: str = ""
    cpf: str = ""
    contact: str = ""
    safe_to_write: bool | None = None  # None if it was not answered
    files: Sequence[File] = ()

    @cached_property
    def key(self) -> uuid.UUID:
        """The same for the same form sent again. Staff can read a key, but cannot work the ticket out of it."""
        typed = [self.text, self.identity, self.municipality, self.name, self.cpf, self.contact]
        sent = json.dumps([self.ticket.hex, *typed, self.safe_to_write, *map(_digest, self.files)])
        return uuid.UUID(bytes=salted_hmac("public form", sent, algorithm="sha256").digest()[:16])


class Receipt(NamedTuple):
    petition: Petition
    code: str  # blank if the office gives no answers, or it is too late to show it


def receipt_for(report: Report) -> Receipt | None:
    """If this very report has arrived before."""
    if not (same := Petition.objects.filter(key=report.key)).exists():  # cheaper than asking for every column
        return None
    petition = same.get()
    is_late = timezone.now() - petition.created > CODE_SHOWN_FOR
    if is_late or history.events(petition).filter(action=codes.REPLACED).exists():
        return Receipt(petition, "")
    return Receipt(petition, _code(petition, report))


def submit(portal: Portal, report: Report, *, in_flood: bool = False) -> Receipt:
    if not portal.is_on:
        raise Refusal(gettext("The office is not taking reports here."))
    petition = Petition(
        key=report.key,
        channel=Channel.WEB,
        text=report.text,
        municipality=report.municipality,
        identity=report.identity,
        name=report.name,
        cpf=report.cpf,
        contact=report.contact,
        unsafe_to_contact=report.safe_to_write is False,
    )
    if unit := (portal.by_place and _unit_of_place(petition)) or (portal.unit and unit_to_receive(portal.unit)):
        petition.unit = unit
    stored, code = store_files(report.files, report.identity), ""

    def on_save(saved: Petition) -> None:
        nonlocal code
        code = _code(saved, report)
        if in_flood:
            history.log(SYSTEM, IN_FLOOD, saved)

    try:
        petition, is_new = register(CITIZEN, petition, stored, on_save=on_save, wake=not in_flood)
    except Exception:
        attachments.discard(stored)
        raise
    if is_new:
        return Receipt(petition, code)
    attachments.discard(stored)  # its twin, sent at the same moment, brought the same files
    return Receipt(petition, _code(petition, report))


def store_files(files: Sequence[File], identity: str) -> list[Attachment]:
    """A citizen's, with the report or later. An anonymous one's lose their names, which often are the sender's."""
    if identity == Identity.ANONYMOUS:
        for number, file in enumerate(files, start=1):
            file.name = f"{gettext('file')}-{number}{PurePath(attachments.check(file)[1]).suffix}"
    return [attachments.store(CITIZEN, file) for file in files]


def warm_up() -> None:
    """Load what analysing a report needs. It takes a second, which each thread would spend at the same time."""
    if Portal.get().is_on:
        text = "Meu nome é Ana Souza, moro na Rua das Flores, 10. Fui ameaçada de morte e peço providências."
        Registrar().complete(Petition(text=text, identity=Identity.ANONYMOUS, matter=matter_in(text)))


def _code(petition: Petition, report: Report) -> str:
    return open_correspondence(petition, safe_to_write=bool(report.safe_to_write))


def _unit_of_place(petition: Petition) -> Unit | None:
    """No area is known yet, so only a comarca's general rule can say. Its unit must have someone to review it."""
    if not (comarca := comarca_of(petition.municipality)):
        return None
    book = RuleBook(rule for rule in _general_rules(comarca) if has_decider(rule.unit))
    route = book.route(comarca, "", seed=petition.lot)
    return route.unit if route else None


@compiled
def _general_rules(comarca: str) -> QuerySet[Rule]:
    return Rule.objects.filter(comarca=comarca, area=None, unit__outside=False).select_related("unit")


def _digest(file: File) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.hexdigest()

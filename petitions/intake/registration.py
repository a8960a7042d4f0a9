"""Taking petitions in. The form, the API and imports all come through here."""

import random
import uuid
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from stdnum.br import cpf

from petitions.intake import alerts, search
from petitions.intake.models import Identity, Petition, Priority, Reason, SearchEntry, Source, State
from petitions.intake.phrases import find_phrase
from petitions.office import audit, bulk
from petitions.office.models import Area, Municipality, Office, Unit, User

REGISTERED = audit.action("petition.registered", _("Registered the petition"))

lottery: random.Random = random.SystemRandom()


class Entry(NamedTuple):
    """A petition that is ready to be stored, and the words by which it will be found."""

    petition: Petition
    terms: str


class Desk:
    """Reads the office's settings once, to complete any number of petitions."""

    def __init__(self) -> None:
        self.office = Office.get()
        self.secret_areas = Area.objects.always_secret()
        self._municipality = cache(Municipality.named)
        self._unit = cache(lambda pk: Unit.objects.get(pk=pk))

    def complete(self, petition: Petition) -> Entry:
        """Fill in what follows from an unsaved petition's fields. This is the slow part, and writes nothing."""
        if petition.state != State.HISTORY and not petition.comarca:
            petition.municipality = petition.municipality or self._unit(petition.unit_id).municipality
        self.tidy(petition)
        if not petition.external_id:  # then this is how an export of it is recognised when imported
            petition.key = petition.key or uuid.uuid4()
        if petition.imported_area_id:
            petition.area_id = petition.imported_area_id
            petition.source = Source.IMPORTED_REVIEWED if petition.imported_reviewed else Source.IMPORTED
        self._judge_secrecy(petition)
        if petition.state == State.WAITING:
            self._judge_urgency(petition)
            petition.due = timezone.localdate(petition.received) + timedelta(days=self.office.deadline_days)
            drawn = lottery.random() * 100 < self.office.blind_percent
            # An imported label is shown in lists, so a petition that has one cannot be reviewed blind.
            petition.blind = drawn and not petition.urgent and not petition.area_id
        return Entry(petition, search.terms_of(petition))

    def tidy(self, petition: Petition) -> None:
        if petition.identity == Identity.ANONYMOUS:
            petition.name = petition.cpf = petition.contact = ""
        if petition.cpf and cpf.is_valid(petition.cpf):
            petition.cpf = cpf.format(petition.cpf)
        petition.external_id = petition.external_id or None
        petition.priority = 2 if Priority.OVER_80 in petition.priorities else int(bool(petition.priorities))
        if known := self._municipality(petition.municipality):
            petition.municipality, petition.comarca = known.name, known.comarca

    def is_in_secret_area(self, petition: Petition) -> bool:
        return bool({petition.clerk_area_id, petition.area_id, *petition.secondary_areas} & self.secret_areas)

    def _judge_urgency(self, petition: Petition) -> None:
        if petition.urgent:
            petition.urgent_reason = Reason.PERSON
        elif phrase := find_phrase(self.office.urgent_phrases, petition.text):
            petition.urgent, petition.urgent_reason, petition.urgent_phrase = True, Reason.PHRASE, phrase

    def _judge_secrecy(self, petition: Petition) -> None:
        if petition.secret or Priority.DOMESTIC_VIOLENCE in petition.priorities:
            petition.secret_reason = Reason.PERSON
        elif self.is_in_secret_area(petition):
            petition.secret_reason = Reason.AREA
        elif petition.state == State.HISTORY:
            petition.secret_reason = Reason.UNSCREENED
        elif find_phrase(self.office.secret_phrases, petition.text):
            petition.secret_reason = Reason.PHRASE
        petition.secret = bool(petition.secret_reason)


@transaction.atomic
def store(user: User | None, entries: list[Entry]) -> list[Petition]:
    """Save what `Desk.complete` returned. History is audited by its import as a whole, and alerts nobody."""
    petitions = [entry.petition for entry in entries]
    bulk.create(petitions)
    bulk.insert(SearchEntry, ["petition", "terms"], ((entry.petition.pk, entry.terms) for entry in entries))
    live = [petition for petition in petitions if petition.state != State.HISTORY]
    audit.record_each(user, REGISTERED, (petition.pk for petition in live))
    for petition in live:
        if petition.urgent and petition.is_open:
            alerts.sound(petition)
    return petitions

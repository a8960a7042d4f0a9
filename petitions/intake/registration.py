"""Taking petitions in. The form, the API and imports all come through here."""

import random
import uuid
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from stdnum.br import cpf

from petitions.jobs.queues import enqueue
from petitions.lib import bulk
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.actors import Actor
from petitions.office.models import Area, Municipality, Office, Role, Unit, User
from petitions.records import search
from petitions.records.models import Attachment, Identity, Petition, Priority, Reason, SearchEntry, Source, State
from petitions.screening import alerts
from petitions.screening.phrases import find_phrase
from petitions.suggestions.tasks import read_petition

REGISTERED = audit.action("petition.registered", _("Registered the petition"))

lottery: random.Random = random.SystemRandom()


class Entry(NamedTuple):
    """A petition that is ready to be stored, and the words by which it will be found."""

    petition: Petition
    terms: str


class Registrar:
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
def store(actor: Actor, entries: list[Entry]) -> list[Petition]:
    """Save what `Registrar.complete` returned. History is audited by its import as a whole, and alerts nobody."""
    petitions = [entry.petition for entry in entries]
    bulk.create(petitions)
    bulk.insert(SearchEntry, ["petition", "terms"], ((entry.petition.pk, entry.terms) for entry in entries))
    live = [petition for petition in petitions if petition.state != State.HISTORY]
    audit.record_each(actor, REGISTERED, (petition.pk for petition in live))
    for petition in live:
        if petition.urgent and petition.is_open:
            alerts.sound(petition)
    return petitions


def register(user: User, petition: Petition, attachment_ids: Sequence[int] = ()) -> tuple[Petition, bool]:
    """Save a validated, unsaved petition. Return it and whether it is new: a repeat returns the first."""
    user.require(Role.CLERK, Role.PROSECUTOR)
    desks = list(
        Unit.objects.filter(pk__in=user.unit_ids, active=True).order_by("pk").values_list("pk", flat=True)
    )
    if not desks:
        raise Refusal(gettext("You are not in any unit yet. Ask an administrator to add you to one."))
    petition.unit_id = petition.unit_id or desks[0]
    if petition.unit_id not in desks:
        raise Refusal(gettext("You can register petitions only in your own units."))
    if petition.received > timezone.now():
        raise Refusal(gettext("The date of receipt cannot be in the future."))
    petition.registered_by = user
    entry = Registrar().complete(petition)
    try:
        with transaction.atomic():
            store(user, [entry])
            uploads = Attachment.objects.filter(pk__in=attachment_ids, uploaded_by=user, petition=None)
            if uploads.update(petition=petition) < len(attachment_ids):
                raise Refusal(gettext("An attachment is no longer available. Remove it and attach it again."))
            enqueue(read_petition, petition.pk)
    except IntegrityError:
        return _first_submission(user, petition), False
    return petition, True


def _first_submission(user: User, repeat: Petition) -> Petition:
    same = Q(key=repeat.key) if repeat.key else Q(external_id=repeat.external_id or "")
    first = Petition.objects.visible_to(user).filter(same).first()
    if first is None or first.text != repeat.text:
        raise Conflict(gettext("Another petition already has this number in the official system."))
    return first

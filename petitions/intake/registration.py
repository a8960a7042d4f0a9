"""Taking petitions in. The form, the API and imports all come through here."""

import random
import uuid
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from stdnum.br import cpf

from petitions.intake import attachments
from petitions.lib import bulk, locks
from petitions.lib.compiled import compiled
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.actors import SYSTEM, Actor, account_of
from petitions.office.mentions import Staff
from petitions.office.models import Area, Municipality, Office, Role, Unit, User
from petitions.records import history, search, secrecy
from petitions.records.models import Exclusion, Identity, Petition, Priority, Reason, SearchEntry, State
from petitions.records.models.petition import matter_in
from petitions.routing import restriction
from petitions.screening import alerts, phrases
from petitions.suggestions.tasks import screen_and_score

REGISTERED = audit.action("petition.registered", _("Registered the petition"))
OLDEST_YEARS = 10  # an earlier date of receipt is taken for a typing error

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

    def complete(self, petition: Petition) -> Entry:
        """Fill in what follows from an unsaved petition's fields. This is the slow part, and writes nothing."""
        self.normalise(petition)
        if not petition.external_id:  # then this is how an export of it is recognised when imported
            petition.key = petition.key or uuid.uuid4()
        if petition.imported_area_id:
            petition.area_id, petition.source = petition.imported_area_id, petition.imported_source
        is_history = petition.state == State.HISTORY  # which the workers screen later
        listed = phrases.Matches("", "") if is_history else phrases.match(self.office, petition.text)
        petition.secret, petition.secret_reason = True, self._secret_reason(petition, listed.secret)
        if petition.state == State.WAITING:
            if petition.urgent:
                petition.urgent_reason = Reason.PERSON
            elif listed.urgent:
                petition.urgent, petition.urgent_reason = True, Reason.PHRASE
                petition.urgent_phrase = listed.urgent
            petition.due = timezone.localdate(petition.received) + timedelta(days=self.office.deadline_days)
            drawn = lottery.random() * 100 < self.office.blind_percent
            # An imported label is shown in lists, so a petition that has one cannot be reviewed blind.
            petition.blind = drawn and not petition.urgent and not petition.area_id
        return Entry(petition, search.terms_of(petition))

    def normalise(self, petition: Petition) -> None:
        if petition.identity == Identity.ANONYMOUS:
            petition.name = petition.cpf = petition.contact = ""
        if petition.cpf and cpf.is_valid(petition.cpf):
            petition.cpf = cpf.format(petition.cpf)
        petition.external_id = petition.external_id or None
        petition.priority = 2 if Priority.OVER_80 in petition.priorities else int(bool(petition.priorities))
        if known := self._municipality(petition.municipality):
            petition.municipality, petition.comarca = known.name, known.comarca

    def _secret_reason(self, petition: Petition, phrase: str) -> Reason:
        if petition.secret or Priority.DOMESTIC_VIOLENCE in petition.priorities:
            return Reason.PERSON
        if petition.area_codes & self.secret_areas:
            return Reason.AREA
        return Reason.PHRASE if phrase else Reason.UNSCREENED


def register(
    actor: Actor,
    petition: Petition,
    attachment_ids: Sequence[attachments.Upload] = (),
    *,
    on_save: Callable[[Petition], object] | None = None,
    wake: bool = True,
) -> tuple[Petition, bool]:
    """Save a validated, unsaved petition. Return it and whether it is new: a repeat returns the first.

    An actor with no account must have set the petition's unit. `on_save` runs for a new one in its transaction,
    which the caller should not open itself: other writers would wait while the text is analysed. Without
    `wake`, the screening finds it by itself, about a second later, together with others.
    """
    petition.unit_id = _unit_for(actor, petition.unit_id)
    if petition.received > timezone.now():
        raise Refusal(gettext("The date of receipt cannot be in the future."))
    petition.registered_by = account_of(actor)
    petition.matter = matter_in(petition.text)
    terms = Registrar().complete(petition).terms
    named = Staff().named_in(petition.text)
    try:
        with transaction.atomic():
            locks.share_configuration()
            petition.save()
            SearchEntry.objects.create(petition=petition, terms=terms)
            history.log(actor, REGISTERED, petition)
            attachments.link(actor, petition, attachment_ids)
            if petition.clerk_area_id:  # which may have been retired or made secret since it was read
                Area.objects.require_active([petition.clerk_area_id])
                secrecy.flag_if_in_secret_area(petition)
            if on_save:
                on_save(petition)
            restriction.restrict(SYSTEM, petition, named, Exclusion.Ground.NAMED)
            _alert_if_urgent(petition)
            if wake:
                screen_and_score()
    except IntegrityError:
        return _first_submission(actor, petition), False
    return petition, True


@transaction.atomic
def store(actor: Actor, entries: list[Entry]) -> list[Petition]:
    """The bulk path, for imports. History is audited by its import as a whole, and alerts nobody."""
    petitions = [entry.petition for entry in entries]
    bulk.create(petitions)
    bulk.insert(SearchEntry, ["petition", "terms"], ((entry.petition.pk, entry.terms) for entry in entries))
    live = [petition for petition in petitions if petition.state != State.HISTORY]
    audit.record_each(actor, REGISTERED, (petition.pk for petition in live))
    staff = Staff() if live else None
    for petition in live:
        restriction.check(petition, petition.text, staff=staff)
        _alert_if_urgent(petition)
    return petitions


def time_of_receipt(day: date | None, registered: datetime) -> datetime:
    """For a day that a person typed: noon, unless it is the day on which the petition was registered."""
    last = timezone.localdate(registered)
    if day is None or day == last:
        return registered
    if day > timezone.localdate():
        raise Refusal(gettext("The date of receipt cannot be in the future."))
    if day > last:
        raise Refusal(gettext("The date of receipt cannot be after the petition was registered."))
    if day.year < last.year - OLDEST_YEARS:
        raise Refusal(gettext("Check the year of this date."))
    return timezone.make_aware(datetime.combine(day, time(12)))


def _unit_for(actor: Actor, chosen: int | None) -> int:
    if not isinstance(actor, User):
        if not (chosen and _own_unit(chosen)):
            raise Refusal(gettext("Choose one of the office's active units."))
        return chosen
    units = Unit.objects.filter(active=True).order_by("pk").values_list("pk", flat=True)
    actor.require(Role.CLERK, Role.PROSECUTOR)
    if not (own := list(units.filter(pk__in=actor.unit_ids))):
        raise Refusal(gettext("You are not in any unit yet. Ask an administrator to add you to one."))
    if chosen and chosen not in own:
        raise Refusal(gettext("You can register petitions only in your own units."))
    return chosen or own[0]


@compiled
def _own_unit(pk: int) -> QuerySet[Unit, int]:
    return Unit.objects.filter(pk=pk, active=True, outside=False).order_by().values_list("pk", flat=True)


def _alert_if_urgent(petition: Petition) -> None:
    if petition.urgent and petition.is_open and not petition.escalate_at:
        alerts.open_alert(petition)


def _first_submission(actor: Actor, repeat: Petition) -> Petition:
    same = Petition.objects.visible_to(actor).filter(external_id=repeat.external_id or "")
    if repeat.key:  # which only its sender knows
        same = Petition.objects.filter(key=repeat.key, registered_by=account_of(actor))
    if (first := same.filter(text=repeat.text).first()) is None:
        raise Conflict(gettext("Another petition already has this number in the official system."))
    return first

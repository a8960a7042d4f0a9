"""What an account says and its record does not, offered to a person. Nothing here changes a petition."""

from dataclasses import dataclass

from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.lib.names import find_place, name_key
from petitions.ml.details import ADULT, ELDERLY, Details, Gazetteer, read_details
from petitions.records.models import Identity, Petition, Priority

VERY_OLD = 80


@dataclass
class Offer:
    field: str  # of the petition
    value: str  # for `priorities`, the whole list with commas
    label: str
    shown: str
    quote: str = ""
    replaces: str = ""
    taken: bool = False  # the record already says so
    ticked: bool = True


@dataclass
class Offers:
    all: list[Offer]
    elsewhere: str  # the place of the facts, if the office does not list it

    @property
    def pending(self) -> list[Offer]:
        return [offer for offer in self.all if not offer.taken]


def details_of(text: str, listed: Gazetteer) -> Details:
    return read_details(text, listed, timezone.localdate())


def for_draft(draft: Petition, listed: Gazetteer) -> Offers:
    """For whoever is typing the account, and so has read all of it."""
    return _offers(draft, details_of(draft.text, listed), may_identify=draft.identity != Identity.ANONYMOUS)


def for_stored(petition: Petition, listed: Gazetteer) -> Offers:
    """Read from the covered text, so that no offer shows what the page hides."""
    details = details_of(petition.readable_text, listed)
    return _offers(petition, details, may_identify=petition.identity == Identity.IDENTIFIED)


def _offers(petition: Petition, details: Details, *, may_identify: bool) -> Offers:
    found = []
    if place := details.municipality:
        taken = bool(find_place(petition.municipality, {name_key(place.value): place.value}))
        replaces = "" if taken else petition.municipality
        found.append(
            Offer("municipality", place.value, _("Municipality"), place.value, place.quote, replaces, taken)
        )
    if (age := details.age) and (priority := _priority_at(age.value)):
        taken = priority in petition.priorities or (
            priority == Priority.OVER_60 and Priority.OVER_80 in petition.priorities
        )
        value = ",".join(dict.fromkeys([*petition.priorities, priority]))
        found.append(Offer("priorities", value, _("Legal priority"), str(priority.label), age.quote, taken=taken))
    for field, label, said in (("name", _("Name"), details.name), ("contact", _("Contact"), details.contact)):
        if may_identify and said and getattr(petition, field) in ("", said):  # what a person typed stays
            found.append(Offer(field, said, label, said, taken=bool(getattr(petition, field))))
    offers = Offers(found, details.elsewhere.value if details.elsewhere else "")
    for offer in offers.pending:  # a value is never replaced as a side effect of confirming another
        offer.ticked = not offer.replaces or len(offers.pending) == 1
    return offers


def _priority_at(age: int) -> Priority | None:
    if age >= ELDERLY:
        return Priority.OVER_80 if age >= VERY_OLD else Priority.OVER_60
    return Priority.CHILD if age < ADULT else None

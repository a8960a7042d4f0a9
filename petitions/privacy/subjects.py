"""Finding every record of one person, in any unit. What may be shown of the result is up to `data_requests`."""

import re
from collections.abc import Iterable, Sequence
from itertools import product

from django.db.models import QuerySet

from petitions.ml.text import find_person, fold, original_spans
from petitions.privacy import tables
from petitions.privacy.models import DataRequest
from petitions.records import parts, search
from petitions.records.covering import Span
from petitions.records.models import EarlierText, Identity, Petition, PetitionQuerySet
from petitions.records.models.petition import IDENTIFYING
from petitions.records.search.people import PARTICLES, Person
from petitions.records.search.terms import terms_in

_BETWEEN_NAMES = rf"[\W_]*(?:(?:{'|'.join(PARTICLES)})[\W_]*)?"
_BETWEEN_DIGITS = r"[\W_]{0,3}"
_EMAIL = re.compile(r"[\w.+-]+@[\w.-]*\w")
_PHONE = re.compile(r"(\d{4})[ .-]?(\d{4})(?!\d)")  # without the area code, which is often left out


class Subject:
    """The person who made a request. `aliases` are the name, CPF and contact of their own petitions."""

    def __init__(self, name: str, cpf: str, aliases: Iterable[Sequence[str]] = ()) -> None:
        names, cpfs, contacts = zip((name, cpf, ""), *aliases, strict=True)
        self.names = sorted({name for name in names if Person(name, "").name_words})
        self.cpfs = sorted(set(filter(None, cpfs)))
        self.emails = sorted({fold(email) for contact in contacts for email in _EMAIL.findall(contact)})
        self.phones = sorted({"".join(phone) for contact in contacts for phone in _PHONE.findall(contact)})
        self._people = [Person(*pair) for pair in product(self.names or [""], self.cpfs or [""])]
        patterns = [
            *(rf"(?<![a-z]){_BETWEEN_NAMES.join(p.name_words)}(?![a-z])" for p in self._people if p.name_words),
            *(rf"(?<!\d){_BETWEEN_DIGITS.join(p.cpf_digits)}(?!\d)" for p in self._people if p.cpf_digits),
            *(rf"{_BETWEEN_DIGITS.join(phone)}(?!\d)" for phone in self.phones),
            *(rf"(?<![\w.]){re.escape(email)}" for email in self.emails),
        ]
        self._mention = re.compile("|".join(patterns) or "(?!)")

    def is_petitioner(self, name: str, cpf: str) -> bool:
        return any(person.is_same(name, cpf) for person in self._people)

    def is_named_in(self, text: str) -> bool:
        """By a full name, a CPF, a phone or an e-mail address."""
        return self._mention.search(fold(text)) is not None

    def find_in(self, text: str) -> list[Span]:
        """Also where only part of a name stands, which in a text that names the person is probably theirs."""
        spans = original_spans(text, (match.span() for match in self._mention.finditer(fold(text))))
        for name in self.names or [""]:
            spans += find_person(text, name, *self.cpfs, *self.phones, *self.emails)
        return spans

    def candidates(self) -> PetitionQuerySet:
        """The petitions that the search index finds, and those that it may not hold whole."""
        glued = ["".join(person.name_words) for person in self._people]
        groups = [group for person in self._people for group in person.search_terms()]
        groups += filter(None, map(terms_in, [*glued, *self.phones, *self.emails]))
        found = Petition.objects.filter(pk__in=search.sql.ids_matching(groups) if groups else [])
        return found | Petition.objects.with_covered_text() | search.stale()


def subject_of(request: DataRequest, *more_aliases: list[str]) -> Subject:
    return Subject(request.name, request.cpf, [*request.aliases, *more_aliases])


def aliases_by_cpf(cpf: str) -> list[list[str]]:
    """Only a CPF makes it certain that a petition is the person's, and not a namesake's."""
    if not cpf:
        return []
    own = Subject("", cpf).candidates().filter(cpf=cpf).values_list(*IDENTIFYING)
    return [
        list(alias) for alias in [*own, *_made_anonymous(EarlierText.objects.all()).values()] if alias[1] == cpf
    ]


def alias_in(petition: Petition) -> list[str]:
    current = [getattr(petition, field) for field in IDENTIFYING]
    return _made_anonymous(petition.earlier_texts.all()).get(petition.pk, current)


def records_of(subject: Subject) -> dict[int, bool]:
    """The id of each petition that concerns the person, and whether they are its petitioner."""
    anonymous = _made_anonymous(EarlierText.objects.all())
    found = {pk: True for pk, (name, cpf, _) in anonymous.items() if subject.is_petitioner(name, cpf)}
    rows = subject.candidates().filter(redacted=False).values_list("pk", "name", "cpf", "contact", "text")
    for pk, name, cpf, contact, text in rows.iterator():
        is_namesake = subject.is_petitioner(name, "")
        if subject.is_petitioner(name, cpf):
            found[pk] = True
        elif any(map(subject.is_named_in, ["" if is_namesake else name, contact, text])):
            found.setdefault(pk, False)
    declared = [(model, column) for model, columns in tables.declared().items() for column in columns]
    for model, field in declared:
        for pk, text in model._default_manager.exclude(petition=None).values_list("petition", field).iterator():
            if subject.is_named_in(text):
                found.setdefault(pk, False)
    return _copies(subject, found) | found


def _copies(subject: Subject, found: dict[int, bool]) -> dict[int, bool]:
    """What a split links to those found. A part may have half of a name, or be anonymous from the start."""
    own = parts.family([pk for pk in found if found[pk]])
    linked = Petition.objects.filter(pk__in=parts.family(found) - found.keys(), redacted=False)
    return {pk: pk in own for pk, text in linked.values_list("pk", "text") if pk in own or subject.find_in(text)}


def _made_anonymous(earlier: QuerySet[EarlierText]) -> dict[int, list[str]]:
    """By petition, the name, CPF and contact that it had before a correction made it anonymous."""
    rows = earlier.filter(field__in=IDENTIFYING, petition__identity=Identity.ANONYMOUS).order_by("pk")
    aliases: dict[int, list[str]] = {}
    for pk, field, text in rows.values_list("petition", "field", "text"):
        aliases.setdefault(pk, ["", "", ""])[IDENTIFYING.index(field)] = text
    return aliases

"""Every record of one person, in any unit. What a caller may show of the result is up to `data_requests`."""

import re
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q

from petitions.ml.text import fold
from petitions.privacy.withholding import blank_out
from petitions.records.models import EarlierText, Identity, Note, Petition
from petitions.records.search import sql
from petitions.records.search.terms import terms_in

_PARTICLES = ("da", "das", "de", "do", "dos", "e")
_BETWEEN_NAMES = rf"\W+(?:(?:{'|'.join(_PARTICLES)})\W+)?"


def words_of(name: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", fold(name)) if word not in _PARTICLES]


@dataclass(frozen=True)
class Person:
    name: str
    cpf: str  # formatted, as petitions store it

    def is_petitioner(self, name: str, cpf: str) -> bool:
        """Two CPFs settle it. Failing that, a namesake is found too, and a prosecutor tells them apart."""
        if self.cpf and cpf:
            return self.cpf == cpf
        return bool(self.name) and words_of(name) == words_of(self.name)

    def is_named_in(self, text: str) -> bool:
        return self._mention.search(fold(text)) is not None

    def blank_out(self, text: str) -> str:
        return blank_out(text, self.name, self.cpf, "")

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        name = _BETWEEN_NAMES.join(words_of(self.name))
        cpf = "[ .-]?".join(filter(str.isdigit, self.cpf))
        patterns = [rf"\b{name}\b" if name else "", rf"(?<!\d){cpf}(?!\d)" if cpf else ""]
        return re.compile("|".join(filter(None, patterns)))


def records_of(person: Person) -> dict[int, bool]:
    """The id of each petition that concerns the person, and whether they are its petitioner."""
    # The last group finds a CPF that was typed with spaces.
    spellings = [" ".join(words_of(person.name)), person.cpf, re.sub(r"\D", " ", person.cpf)]
    groups = [terms for terms in map(terms_in, spellings) if terms]
    # A withheld identity is not in the search index, so those petitions are read one by one.
    candidates = Petition.objects.filter(Q(pk__in=sql.ids_matching(groups)) | Q(identity=Identity.WITHHELD))
    found = {}
    for pk, name, cpf, text in candidates.values_list("pk", "name", "cpf", "text").iterator():
        if person.is_petitioner(name, cpf):
            found[pk] = True
        elif person.is_named_in(text):
            found[pk] = False
    for model in (EarlierText, Note):
        for pk, text in model.objects.values_list("petition", "text").iterator():
            if person.is_named_in(text):
                found.setdefault(pk, False)
    return found

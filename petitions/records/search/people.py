"""Whether two records are of the same person. Names are compared unstemmed: Paulo is not Paula."""

import re

from stdnum.br import cpf as cpf_number

from petitions.ml.text import fold
from petitions.records.search.terms import terms_in

PARTICLES = ("da", "das", "de", "do", "dos", "e")


class Person:
    """A full name, a CPF, or both. A single word is not taken as a name, nor an unfinished number as a CPF."""

    def __init__(self, name: str, cpf: str) -> None:
        self.name_words = words if len(words := _words(name)) > 1 else []
        self.cpf_digits = digits if len(digits := re.sub("[^0-9]", "", cpf)) == 11 else ""

    def is_same(self, name: str, cpf: str) -> bool:
        """Two CPFs decide it. Where either is missing, a namesake matches too."""
        if self.cpf_digits and cpf:
            return self.cpf_digits == cpf_number.compact(cpf)
        return bool(self.name_words) and _words(name) == self.name_words

    def search_terms(self) -> list[list[str]]:
        """For `sql.ids_matching`, which then finds every petition that has the name or the CPF."""
        return [terms for terms in map(terms_in, (" ".join(self.name_words), self.cpf_digits)) if terms]


def _words(name: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]+", fold(name)) if word not in PARTICLES]

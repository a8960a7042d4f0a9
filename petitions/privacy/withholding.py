"""An account often repeats who is speaking, so a withheld identity is also taken out of the text."""

import re
from collections.abc import Iterable

from petitions.ml.text import find_identifiers, fold, origins

_PARTICLES = {"da", "das", "de", "do", "dos"}
_EMAIL = re.compile(r"[^\s@,;]+@[^\s@,;]+")
_NUMBER = re.compile(r"\d[\d .()-]{6,}\d")
_LOCAL_PHONE_DIGITS = 8


def blank_out(text: str, name: str, cpf: str, contact: str) -> str:
    """Cover the person's names, CPF, phones and e-mail addresses, keeping every offset."""
    names = [word for word in re.findall(r"\w{2,}", fold(name)) if word not in _PARTICLES]
    patterns = [re.escape(email) for email in _EMAIL.findall(fold(contact))]
    patterns += [rf"\b{word}\b" for word in names]
    for number in _NUMBER.findall(f"{cpf};{contact}"):
        digits = re.sub(r"\D", "", number)
        patterns += [r"[ .()-]{0,2}".join(part) for part in (digits, digits[-_LOCAL_PHONE_DIGITS:])]
    if not patterns:
        return text
    origin, matches = origins(text), re.finditer("|".join(patterns), fold(text))
    return _cover(text, ((origin[match.start()], origin[match.end()]) for match in matches))


def withhold(text: str, name: str, cpf: str, contact: str) -> str:
    """With no name on record, any person in the text may be the petitioner."""
    return blank_out(text if name else _cover(text, find_identifiers(text)), name, cpf, contact)


def _cover(text: str, spans: Iterable[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = "•" * (end - start)
    return "".join(characters)

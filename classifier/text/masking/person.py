"""One known person's name and numbers in a text."""

import re

from classifier.text.folding import fold, original_spans

_PARTICLES = {"da", "das", "de", "do", "dos"}


def find_person(text: str, name: str, *identifiers: str) -> list[tuple[int, int]]:
    known = fold(";".join(identifiers))
    patterns = [re.escape(email) for email in re.findall(r"[^\s@,;]+@[^\s@,;]+", known)]
    patterns += [rf"\b{word}\b" for word in re.findall(r"\w{2,}", fold(name)) if word not in _PARTICLES]
    for number in re.findall(r"\d[\d .()-]{6,}\d", known):
        digits = re.sub(r"\D", "", number)
        patterns += [r"[\s./()-]{0,2}".join(part) for part in (digits, digits[-8:])]
    matches = re.finditer("|".join(patterns), fold(text)) if patterns else []
    return original_spans(text, (match.span() for match in matches))

"""Finds and masks personal identifiers in Portuguese text, in any letter case and with or without accents."""

from classifier.text.masking.addresses import find_addresses
from classifier.text.masking.codes import find_codes
from classifier.text.masking.names import find_names
from classifier.text.masking.person import find_person
from classifier.text.masking.words import Identifier, Words
from classifier.text.spans import erase, replace_spans

__all__ = ["blank", "find_author", "find_identifiers", "find_person", "mask"]


def find_identifiers(text: str) -> list[tuple[int, int]]:
    """Return the sorted, disjoint code-point spans of names, documents, contacts, addresses and plates."""
    return [(start, end) for start, end, _ in _find(text)]


def find_author(text: str, name: str, *identifiers: str) -> list[tuple[int, int]]:
    """Return the spans that may identify the text's author, of whom the rest is what is known."""
    return find_identifiers(text) + find_person(text, name, *identifiers)


def mask(text: str) -> str:
    """Return the text with each identifier replaced by a placeholder such as [NOME] or [CPF]."""
    return replace_spans(text, ((start, end, f"[{kind}]") for start, end, kind in _find(text)))


def blank(text: str) -> str:
    """Return the text with each identifier overwritten by spaces, so that offsets hold for both."""
    return erase(text, find_identifiers(text))


def _find(text: str) -> list[Identifier]:
    words = Words(text)
    found = [*find_codes(text), *find_addresses(words), *find_names(words)]
    merged: list[Identifier] = []
    for identifier in sorted(found, key=lambda each: (each.start, -each.end)):
        if merged and identifier.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, identifier.end))
        else:
            merged.append(identifier)
    return merged

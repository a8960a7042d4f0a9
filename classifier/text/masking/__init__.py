"""Finds and masks personal identifiers in Portuguese text, in any letter case and with or without accents."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from classifier.text.masking.addresses import find_addresses
from classifier.text.masking.author import find_other_people, find_personal_details
from classifier.text.masking.codes import find_codes
from classifier.text.masking.names import find_names
from classifier.text.masking.person import Name, Span, find_contacts, find_mentions
from classifier.text.masking.words import Identifier, Words
from classifier.text.masking.wrapping import unwrap
from classifier.text.spans import erase, replace_spans

__all__ = ["blank", "find_author", "find_identifiers", "find_person", "mask", "masking_once"]

_found: ContextVar[dict[str, list[Identifier]]] = ContextVar("identifiers")


def find_identifiers(text: str) -> list[Span]:
    """Return the sorted, disjoint code-point spans of names, documents, contacts, addresses and plates."""
    return [(start, end) for start, end, _ in _find(text)]


def find_person(text: str, name: str, *identifiers: str) -> list[Span]:
    """Return the sorted, disjoint spans of one person's name, and of the given numbers and e-mail addresses.

    Everyday words, places and other people stay, although they share a word with the name.
    """
    text, person = unwrap(text), Name(name)
    spans = [mention.span for mention in find_mentions(Words(text), person) if mention.certain]
    return _union(spans + find_contacts(text, person, identifiers))


def find_author(text: str, name: str, *identifiers: str) -> list[Span]:
    """Return the sorted, disjoint spans that may identify the text's author, of whom the rest is known."""
    text, person = unwrap(text), Name(name)
    words = Words(text)
    found = {(start, end) for start, end, _ in find_names(words)} - find_other_people(words, person)
    found |= {(start, end) for start, end, _ in [*find_codes(text), *find_addresses(words)]}
    found |= {mention.span for mention in find_mentions(words, person)}
    return _union([*found, *find_contacts(text, person, identifiers), *find_personal_details(text)])


def mask(text: str) -> str:
    """Return the text with each identifier replaced by a placeholder such as [NOME] or [CPF]."""
    return replace_spans(text, ((start, end, f"[{kind}]") for start, end, kind in _find(text)))


def blank(text: str) -> str:
    """Return the text with each identifier overwritten by spaces, so that offsets hold for both."""
    return erase(text, find_identifiers(text))


@contextmanager
def masking_once() -> Iterator[None]:
    """Within the block each text is searched once, however many models read it. No text is kept after it."""
    token = _found.set({})
    try:
        yield
    finally:
        _found.reset(token)


def _find(text: str) -> list[Identifier]:
    if text not in (found := _found.get({})):
        unwrapped = unwrap(text)
        words = Words(unwrapped)
        found[text] = _merge([*find_codes(unwrapped), *find_addresses(words), *find_names(words)])
    return found[text]


def _union(spans: list[Span]) -> list[Span]:
    return [(start, end) for start, end, _ in _merge([Identifier(*span, "") for span in spans])]


def _merge(found: list[Identifier]) -> list[Identifier]:
    merged: list[Identifier] = []
    for identifier in sorted(found, key=lambda each: (each.start, -each.end)):
        if merged and identifier.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, identifier.end))
        else:
            merged.append(identifier)
    return merged

"""Covering parts of a text with •. Lengths never change, so offsets hold for the text and its covered form."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from petitions.ml.text import find_author, find_person, fold, original_spans

if TYPE_CHECKING:
    from petitions.records.models import Petition

MARK = "•"

type Span = tuple[int, int]


def readable(petition: Petition, text: str) -> str:
    """The petition's account, or a note or file name that goes with it, as staff may read it."""
    return overwrite(text, find_covered(petition, text))


def find_covered(petition: Petition, text: str) -> list[Span]:
    spans = find_passages(text, petition.covered)
    if petition.identity != "identified":
        spans += find_author(text, petition.name, petition.cpf, petition.contact)
    return spans


def find_passages(text: str, passages: Sequence[str]) -> list[Span]:
    """Every occurrence, whatever its case, accents, punctuation and line breaks."""
    if not passages:
        return []
    folded = fold(text)
    matches = (match for passage in passages for match in re.finditer(_pattern(passage), folded))
    return original_spans(text, (match.span() for match in matches if match[0].strip(MARK)))


def blank_out(text: str, name: str, *identifiers: str) -> str:
    """Cover one person's name, and the given CPF, phones and e-mail addresses."""
    return overwrite(text, find_person(text, name, *identifiers))


def overwrite(text: str, spans: Iterable[Span]) -> str:
    """Spans may overlap. Line breaks stay."""
    if not (spans := list(spans)):
        return text
    characters = list(text)
    for start, end in spans:
        characters[start:end] = re.sub(r"[^\r\n]", MARK, text[start:end])
    return "".join(characters)


def _pattern(passage: str) -> str:
    """Erasure may since have put marks in the text or in the passage, so a mark matches any character."""
    opening, *pieces = re.split(rf"((?:[^\W_]|{MARK})+)", fold(passage).strip())
    if not pieces:
        return ""
    words = ("".join("(?s:.)" if char == MARK else f"[{char}{MARK}]" for char in word) for word in pieces[::2])
    between = rf"(?>{MARK}|(?:[^\w{MARK}]|_)*)"
    return rf"(?:{re.escape(opening)})?(?<![^\W_]){between.join(words)}(?![^\W_])(?:{re.escape(pieces[-1])})?"

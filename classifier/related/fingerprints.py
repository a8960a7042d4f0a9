"""What is kept of a report in order to compare it with others."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from classifier import starter
from classifier.details import Gazetteer, named_places
from classifier.related.terms import MAX_CHARACTERS, terms_of
from classifier.text.folding import fold

if TYPE_CHECKING:
    from classifier.encoder.runtime import Encoder

PLACES = 3  # the municipality given, and those that the text names
CENTRE_TEXTS = 90

_STATE = re.compile(r"\s*[/(,–-]\s*[a-z]{2}\W*$")
_NOT_TEXT = re.compile(r"[\s•\ud800-\udfff]+")


class Report(NamedTuple):
    text: str
    municipality: str = ""
    day: float | None = None  # counted from any fixed date


@dataclass(frozen=True, slots=True)
class Fingerprint:
    terms: bytes  # an array of `terms.TERM`
    vector: bytes  # int8, and empty without an encoder
    encoder: str  # only vectors of one encoder are compared
    places: bytes  # PLACES hashes as uint32, padded with 0
    day: float | None


def fingerprints_of(reports: Sequence[Report], listed: Gazetteer, encoder: Encoder | None) -> list[Fingerprint]:
    texts = [report.text[:MAX_CHARACTERS] for report in reports]
    vectors = _vectors(texts, encoder) if encoder and texts else [b""] * len(texts)
    fingerprints = []
    for report, text, vector in zip(reports, texts, vectors, strict=True):
        towns = [report.municipality, *sorted(named_places(text, listed))]
        keys = [key for key in dict.fromkeys(map(_place_key, towns)) if key]
        places = np.array([*keys, *[0] * PLACES][:PLACES], "<u4")
        terms = terms_of(text, ignored=" ".join(towns))  # or the place would count twice
        fingerprints.append(Fingerprint(terms.tobytes(), vector, name_of(encoder), places.tobytes(), report.day))
    return fingerprints


def name_of(encoder: Encoder | None) -> str:
    return encoder.folder.name[-60:] if encoder else ""


def _vectors(texts: Sequence[str], encoder: Encoder) -> list[bytes]:
    vectors = encoder.encode([_NOT_TEXT.sub(" ", text) for text in texts]) - _centre(encoder)
    scales = 127 / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-6)
    return [row.tobytes() for row in (vectors * scales).round().astype(np.int8)]


@cache
def _centre(encoder: Encoder) -> np.ndarray:
    """What all petitions have in common. Less that, unrelated ones have a cosine near 0 under any encoder."""
    examples = starter.petitions()
    return encoder.encode([each.text for each in examples[:: len(examples) // CENTRE_TEXTS]]).mean(axis=0)


def _place_key(name: str) -> int:
    return zlib.crc32("".join(filter(str.isalnum, _STATE.sub("", fold(name)))).encode())

"""Folding, masking, phrase lists and finding the matter. The web process imports this, so it must stay light."""

from classifier.data import MAX_CHARACTERS
from classifier.matter.finder import extract_matter, find_matter
from classifier.screening import phrases
from classifier.screening.phrases import PhraseList
from classifier.text.folding import fold, original_spans
from classifier.text.masking import find_author, find_identifiers, find_person, mask, masking_once

__all__ = [
    "MAX_CHARACTERS",
    "PhraseList",
    "extract_matter",
    "find_author",
    "find_identifiers",
    "find_matter",
    "find_person",
    "fold",
    "mask",
    "masking_once",
    "original_spans",
    "phrases",
]

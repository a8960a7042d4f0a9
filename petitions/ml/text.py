"""Folding, masking and phrase lists. The web process imports this, so it loads no model."""

from classifier.data import MAX_CHARACTERS
from classifier.screening import phrases
from classifier.screening.phrases import PhraseList
from classifier.text.folding import fold, original_spans
from classifier.text.masking import find_author, find_identifiers, find_person, mask

__all__ = [
    "MAX_CHARACTERS",
    "PhraseList",
    "find_author",
    "find_identifiers",
    "find_person",
    "fold",
    "mask",
    "original_spans",
    "phrases",
]

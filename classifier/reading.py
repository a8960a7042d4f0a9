"""Giving documents the pretrained encoder's view of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from classifier.text.tokens import Document

if TYPE_CHECKING:
    from classifier.encoder.runtime import Encoder


def with_meanings(documents: Sequence[Document], meanings: np.ndarray) -> list[Document]:
    return [replace(document, meaning=meaning) for document, meaning in zip(documents, meanings, strict=True)]


def with_word_meanings(document: Document, encoder: Encoder) -> Document:
    """The text's vector, and the part of it that each word's pieces make up."""
    vectors, ends = encoder.pieces(document.text)
    words = np.searchsorted(document.starts, ends) - 1
    inside = words >= 0
    inside[inside] = ends[inside] <= np.array(document.ends)[words[inside]]
    word_meanings = np.zeros((len(document.words), encoder.width), np.float32)
    np.add.at(word_meanings, words[inside], vectors[inside])
    return replace(document, meaning=vectors.sum(axis=0), word_meanings=word_meanings)

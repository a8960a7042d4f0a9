"""Adding the encoder's embeddings to documents."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from classifier.text.tokens import Document

if TYPE_CHECKING:
    from classifier.encoder.runtime import Encoder


def with_embeddings(documents: Sequence[Document], embeddings: np.ndarray) -> list[Document]:
    return [
        replace(document, embedding=embedding) for document, embedding in zip(documents, embeddings, strict=True)
    ]


def with_word_embeddings(document: Document, encoder: Encoder) -> Document:
    """The text's vector, and the part of it that each word's pieces make up."""
    vectors, ends = encoder.pieces(document.text)
    words = np.searchsorted(document.starts, ends) - 1
    inside = words >= 0
    inside[inside] = ends[inside] <= np.array(document.ends)[words[inside]]
    word_embeddings = np.zeros((len(document.words), encoder.width), np.float32)
    np.add.at(word_embeddings, words[inside], vectors[inside])
    return replace(document, embedding=vectors.sum(axis=0), word_embeddings=word_embeddings)

"""Adding the encoder's embeddings to documents, and sharing them out among the words.

An encoder that pools its first piece mixes all the words into it. So ridge regression learns a *projection* from
the mean of a text's input embeddings to its vector, which gives any word a vector of its own.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from classifier.text.tokens import Document

if TYPE_CHECKING:
    from classifier.encoder.runtime import Encoder

RIDGE = 50  # times the variance of an input dimension
MAX_PROJECTION_TEXTS = 10_000


def with_embeddings(documents: Sequence[Document], embeddings: np.ndarray) -> list[Document]:
    return [
        replace(document, embedding=embedding) for document, embedding in zip(documents, embeddings, strict=True)
    ]


def fit_projection(documents: Sequence[Document], encoder: Encoder) -> np.ndarray:
    """For `project`, from documents that have their embeddings: the inputs' centre, and then the matrix."""
    from sklearn.linear_model import Ridge

    sample = documents[:: len(documents) // MAX_PROJECTION_TEXTS + 1]
    means = np.array([encoder.look_up(document.text)[0].mean(axis=0) for document in sample])
    ridge = Ridge(RIDGE * means.var(axis=0).mean()).fit(means, [document.embedding for document in sample])
    return np.vstack([means.mean(axis=0), ridge.coef_.T]).astype(np.float32)


def project(inputs: np.ndarray, projection: np.ndarray) -> np.ndarray:
    """How far from an average text's vector each of these input embeddings pulls."""
    return (inputs - projection[0]) @ projection[1:]


def with_word_embeddings(document: Document, encoder: Encoder, projection: np.ndarray | None = None) -> Document:
    """The text's vector, and the part of it that each word's pieces make up."""
    inputs, ends = encoder.look_up(document.text)
    vectors = encoder.pieces(inputs)
    embedding = vectors.sum(axis=0)
    if encoder.loaded.pools_first_piece and projection is not None:
        vectors = project(inputs, projection) / len(inputs)
        # A unit vector can only move at right angles to itself.
        vectors -= np.outer(vectors @ embedding, embedding)
    ends = ends[: len(vectors)]
    words = np.searchsorted(document.starts, ends) - 1
    inside = words >= 0
    inside[inside] = ends[inside] <= np.array(document.ends)[words[inside]]
    word_embeddings = np.zeros((len(document.words), encoder.width), np.float32)
    np.add.at(word_embeddings, words[inside], vectors[inside])
    return replace(document, embedding=embedding, word_embeddings=word_embeddings)

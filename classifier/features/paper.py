"""Noguti et al.'s features: TF-IDF small and large, and averaged word vectors."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from classifier.errors import ClassifierError
from classifier.features.vectors import WordVectors
from classifier.text.lemmas import lemmas
from classifier.text.tokens import Document

MIN_COUNT, MAX_DOCUMENT_FREQUENCY = 10, 0.9


def fit_features(
    kind: str, documents: Sequence[Document], language: str, vectors: WordVectors | None
) -> dict[str, Any]:
    """What `transform` needs, as arrays and JSON values."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    if kind == "vectors":
        assert vectors is not None
        return {"kind": kind, "terms": vectors.words, "table": vectors.table}
    counter = CountVectorizer(analyzer=_terms)
    counts = counter.fit_transform(_words(kind, documents, language))
    kept = (counts.sum(axis=0).A1 >= MIN_COUNT) & (
        counts.getnnz(axis=0) <= MAX_DOCUMENT_FREQUENCY * len(documents)
    )
    if not kept.any():
        raise ClassifierError(f"Too little text for {kind}, which keeps the terms seen {MIN_COUNT} times or more.")
    idf = TfidfTransformer().fit(counts[:, kept]).idf_
    return {
        "kind": kind,
        "terms": counter.get_feature_names_out()[kept].tolist(),
        "idf": idf,
        "language": language,
    }


def transform(features: dict[str, Any], documents: Sequence[Document]) -> Any:
    """(documents, features): sparse for TF-IDF, dense for vectors."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.preprocessing import normalize

    counter = CountVectorizer(analyzer=_terms, vocabulary=features["terms"], dtype=np.float32)
    counts = counter.transform(_words(features["kind"], documents, features.get("language", "")))
    if features["kind"] == "vectors":
        return normalize(counts @ features["table"])
    return normalize(counts.multiply(features["idf"]).tocsr()).astype(np.float32)


def _words(kind: str, documents: Sequence[Document], language: str) -> list[list[str]]:
    return lemmas(documents, language) if kind == "tfidf-small" else [document.words for document in documents]


def _terms(words: list[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))]

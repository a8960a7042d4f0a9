"""The risk model, which finds the danger and abuse that people tell of without the obvious words.

Two logistic regressions, one for urgency and one for secrecy, score every passage of the masked text, and the
highest score counts. They are fitted as the model loads, so there is no model file to go stale.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from classifier.encoder import cached
from classifier.screening.examples import Case, cases
from classifier.screening.features import vectoriser
from classifier.screening.passages import Span, passages
from classifier.text.masking import blank

if TYPE_CHECKING:
    from classifier.encoder.runtime import Encoder

# Log odds from which a text is (urgent, sensitive). See `python -m benchmarks.screening --cross-validate`.
THRESHOLDS = np.array([-0.6, 0.0])
# The encoder is slow, so it rereads only the few passages that score highest, if any comes near a threshold.
SECOND_LOOKS, NEAR = 3, 2.0
BATCH = 256


@dataclass(frozen=True, slots=True)
class Risk:
    urgent: bool
    sensitive: bool
    passage: Span  # the most alarming part of the text, in code points


class RiskModel:
    def __init__(self, examples: Sequence[Case], encoder: "Encoder | None") -> None:
        texts = [_tidy(blank(case.text)) for case in examples]
        labels = np.array([(case.urgent, case.sensitive) for case in examples])
        self._encoder = encoder
        self._vectoriser = vectoriser()
        features = self._vectoriser.fit_transform(texts)
        self._by_words = _Scorer(features, labels)
        if encoder:
            self._by_meaning = _Scorer(_join(features, encoder.encode_cached(texts)), labels)

    @classmethod
    def load(cls, encoder: "Encoder | None" = None) -> "RiskModel":
        """Fit the bundled examples. Without an encoder given, use the default one if it has been fetched."""
        return cls(cases(), encoder or cached())

    def assess(self, texts: Sequence[str]) -> list[Risk]:
        return [
            Risk(*(scores >= THRESHOLDS).tolist(), passage)
            for start in range(0, len(texts), BATCH)
            for scores, passage in self.score(texts[start : start + BATCH])
        ]

    def score(self, texts: Sequence[str]) -> list[tuple[np.ndarray, Span]]:
        """Each text's log odds of being (urgent, sensitive), and its most urgent passage."""
        masked = [blank(text) for text in texts]
        spans = [passages(text) or [(0, 0)] for text in masked]
        pieces = [_tidy(text[start:end]) for text, own in zip(masked, spans, strict=True) for start, end in own]
        features = self._vectoriser.transform(pieces)
        scores = self._by_words(features)
        rows_by_text = np.split(np.arange(len(pieces)), np.cumsum([len(own) for own in spans[:-1]], dtype=int))
        if self._encoder:
            rows_by_text_again = [rows[_worth_a_second_look(scores[rows])] for rows in rows_by_text]
            again = np.concatenate(rows_by_text_again)
            vectors = self._encoder.encode([pieces[row] for row in again])
            scores[again] = self._by_meaning(_join(features[again], vectors))
        return [
            (scores[rows].max(axis=0), own[scores[rows, 0].argmax()])
            for rows, own in zip(rows_by_text, spans, strict=True)
        ]


class _Scorer:
    """A logistic regression for each column of the labels."""

    def __init__(self, features: sparse.csr_matrix, labels: np.ndarray) -> None:
        options = {"C": 3, "class_weight": "balanced", "solver": "liblinear", "random_state": 0}
        fitted = [LogisticRegression(**options).fit(features, column) for column in labels.T]
        self._weights = np.vstack([model.coef_ for model in fitted]).T
        self._biases = np.concatenate([model.intercept_ for model in fitted])

    def __call__(self, features: sparse.csr_matrix) -> np.ndarray:
        return features @ self._weights + self._biases


def _worth_a_second_look(scores: np.ndarray) -> np.ndarray:
    margins = (scores - THRESHOLDS).max(axis=1)
    best = np.argsort(-margins)[:SECOND_LOOKS]
    return best[margins[best] > -NEAR]


def _join(features: sparse.csr_matrix, vectors: np.ndarray) -> sparse.csr_matrix:
    return sparse.hstack([features, sparse.csr_matrix(vectors)], format="csr")


def _tidy(text: str) -> str:
    return " ".join(text.split())

"""The risk model, which finds the danger and abuse that people tell of without the obvious words.

Two logistic regressions, one for urgency and one for secrecy, score every passage of the masked text, and the
highest score counts. They are fitted as the model loads, so there is no model file to go stale.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, starmap
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from classifier.progress import Step
from classifier.screening.examples import Case
from classifier.screening.features import vectoriser
from classifier.screening.passages import Passage, passages
from classifier.text.masking import blank

if TYPE_CHECKING:
    from classifier.encoder.runtime import Encoder

# Log odds from which a text is (urgent, sensitive). The first leaves room on both sides of the aim: to flag 90%
# of urgent texts and at most 10% of the others. See `python -m benchmarks.screening --cross-validate`.
THRESHOLDS = np.array([-0.1, -0.1])
# A sentence can sound worse alone than among its neighbours, so it must score this much more.
LONE_SENTENCE = 1.0
# The encoder is slow, so it rescores only the few passages that score highest, if any comes near a threshold.
RESCORED, NEAR = 2, 2.0
# At full weight the encoder takes texts on a grave subject for urgent ones.
ENCODER_WEIGHT = 0.5
BATCH = 64

_SPLIT_WORD = re.compile(r"(?<=\w)(?<!\b[Ee][Xx])-\r?\n(?=\w)")  # amea-çou in a PDF, but not ex-marido


@dataclass(frozen=True, slots=True)
class Risk:
    urgent: bool
    sensitive: bool
    passage: tuple[int, int]  # the most alarming part of the text, in code points


class RiskModel:
    def __init__(self, examples: Sequence[Case], encoder: Encoder | None, progress: Step = lambda _: None) -> None:
        texts = [_tidy(blank(case.text)) for case in examples]
        labels = np.array([(case.urgent, case.sensitive) for case in examples])
        self._encoder = encoder
        self._vectoriser = vectoriser()
        features = self._vectoriser.fit_transform(texts)
        self._without_embeddings = _Scorer(features, labels)
        if encoder:
            vectors = encoder.encode_cached(texts, progress, purpose="risk")
            self._with_embeddings = _Scorer(_join(features, vectors), labels)

    def assess(self, texts: Sequence[str]) -> list[Risk]:
        risks = []
        for start in range(0, len(texts), BATCH):
            masked = [blank(text) for text in texts[start : start + BATCH]]
            spans = [passages(text) for text in masked]
            pieces = [_tidy(text[s.start : s.end]) for text, own in zip(masked, spans, strict=True) for s in own]
            features = self._vectoriser.transform(pieces)
            rows = starmap(slice, pairwise(accumulate(map(len, spans), initial=0)))
            risks += [self._assess_one(own, pieces[at], features[at]) for own, at in zip(spans, rows, strict=True)]
        return risks

    def _assess_one(self, spans: list[Passage], pieces: list[str], features: sparse.csr_matrix) -> Risk:
        thresholds = THRESHOLDS + LONE_SENTENCE * np.array([[span.lone] for span in spans])
        margins = self._without_embeddings(features) - thresholds  # (passages, 2)
        highest = margins.max(axis=1)
        if self._encoder and highest.max() > -NEAR:
            best = np.argsort(-highest)[:RESCORED]
            vectors = self._encoder.encode([pieces[row] for row in best])
            margins[best] = self._with_embeddings(_join(features[best], vectors)) - thresholds[best]
        urgent, sensitive = (margins.max(axis=0) >= 0).tolist()
        # A sentence that is alarming by itself is a better pointer than the run around it.
        shown = max(range(len(spans)), key=lambda row: (spans[row].lone and margins[row, 0] >= 0, margins[row, 0]))
        return Risk(urgent, sensitive, spans[shown][:2])


def examples_are_encoded(encoder: Encoder) -> bool:
    """Whether an earlier `RiskModel` left its examples' embeddings on disk. Computing them can take minutes."""
    return (encoder.folder / "vectors-risk.safetensors").exists()


class _Scorer:
    """A logistic regression for each column of the labels."""

    def __init__(self, features: sparse.csr_matrix, labels: np.ndarray) -> None:
        options = {"alpha": 0.2, "class_weight": "balanced"}
        fitted = [LogisticRegression(**options).fit(features, column) for column in labels.T]
        self._weights = np.vstack([model.coef_ for model in fitted]).T
        self._biases = np.concatenate([model.intercept_ for model in fitted])

    def __call__(self, features: sparse.csr_matrix) -> np.ndarray:
        return features @ self._weights + self._biases


def _join(features: sparse.csr_matrix, vectors: np.ndarray) -> sparse.csr_matrix:
    return sparse.hstack([features, sparse.csr_matrix(vectors * ENCODER_WEIGHT)], format="csr")


def _tidy(text: str) -> str:
    text = _SPLIT_WORD.sub("", text)
    # Half an emoji, left by a cut, would stop the encoder's tokeniser.
    return " ".join(text.split()).encode(errors="ignore").decode()

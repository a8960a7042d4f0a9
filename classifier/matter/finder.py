"""Choosing a document's matter: naive Bayes scores each passage, and Viterbi decoding joins them into runs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self
from zlib import crc32

import numpy as np
from safetensors.numpy import load_file

from classifier.data import Example, Spans
from classifier.matter.passages import Passage, buckets, passages
from classifier.text.tokens import Document

WEIGHTS = Path(__file__).parent / "weights.safetensors"

# A passage's score is its terms' log-odds over the root of their number.
HEADING_WORDS, HEADING_PENALTY = 10, 2.5  # for a shorter passage with no closing punctuation
THRESHOLD = 0.0  # the score that matter needs,
MARGIN = 3.0  # or this much under the best passage's, if that is less
# A text is cut only if its best passage scores over the first, and its worst under the second.
MIN_BEST, MAX_WORST = -2.0, -3.0

# Evidence is a passage's score over the threshold, times its words. Entering or leaving the matter costs some.
SWITCH_IN_LINE, SWITCH_AT_LINE_END = 15.0, 3.0
MIN_RUN_SHARE = 0.3  # of the strongest run's evidence

# A passage is an office's own boilerplate once it is in this many texts, of this many labels.
MIN_TEXTS, MIN_LABELS = 10, 3
BOILERPLATE_SCORE = -8.0


@dataclass(frozen=True)
class MatterFinder:
    weights: np.ndarray  # of each bucket
    boilerplate: frozenset[int]  # hashes of passages

    @classmethod
    def fit(cls, examples: Sequence[Example], documents: Sequence[Document]) -> Self:
        """The bundled weights, and the passages that these examples repeat. `documents` are their tokens."""
        labels = defaultdict(list)
        for example, document in zip(examples, documents, strict=True):
            for key in set(map(_hash, passages(example.text, document))):
                labels[key].append(example.label)
        repeated = (key for key, seen in labels.items() if len(seen) >= MIN_TEXTS and len(set(seen)) >= MIN_LABELS)
        return cls(load_file(WEIGHTS)["weights"], frozenset(repeated))

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> Self:
        return cls(state["weights"], frozenset(state["boilerplate"]))

    @property
    def state(self) -> dict[str, Any]:
        return {"weights": self.weights, "boilerplate": sorted(self.boilerplate)}

    def find(self, text: str, document: Document) -> Spans:
        """The matter of `text`, whose tokens are `document`. A text in which none stands out is all matter."""
        found, whole = passages(text, document), ((0, len(text)),)
        scores = np.array([self._score(passage) for passage in found])
        if not found or scores.max() < MIN_BEST or scores.min() > MAX_WORST:
            return whole
        lengths = [max(len(passage.words), 1) for passage in found]
        evidence = (scores - min(THRESHOLD, scores.max() - MARGIN)) * lengths
        costs = [
            SWITCH_AT_LINE_END if "\n" in text[a.end : b.start] else SWITCH_IN_LINE for a, b in pairwise(found)
        ]
        kept = _viterbi(evidence.tolist(), costs)
        if all(kept) or not any(kept):
            return whole
        runs = np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2)
        strengths = np.array([evidence[first:after].sum() for first, after in runs])
        strong = runs[strengths >= MIN_RUN_SHARE * strengths.max()]
        return tuple((found[first].start, found[after - 1].end) for first, after in strong)

    def _score(self, passage: Passage) -> float:
        if _hash(passage) in self.boilerplate:
            return BOILERPLATE_SCORE
        weights = self.weights[buckets(passage.words)]
        is_heading = len(passage.words) < HEADING_WORDS and passage.text[-1] not in ".!?;,"
        return float(weights.sum(dtype=float)) / len(weights) ** 0.5 - HEADING_PENALTY * is_heading


def _hash(passage: Passage) -> int:
    return crc32(" ".join(passage.words).encode())


def _viterbi(evidence: Sequence[float], costs: Sequence[float]) -> list[bool]:
    """Which passages to keep, for the most evidence less the costs of switching between neighbours."""
    outside, inside = 0.0, evidence[0]  # the best totals that end so
    came_from_inside = []  # for ending outside, and inside
    for gain, cost in zip(evidence[1:], costs, strict=True):
        came_from_inside.append((inside - cost > outside, inside >= outside - cost))
        outside, inside = max(outside, inside - cost), max(inside, outside - cost) + gain
    kept = [inside >= outside]
    for step in reversed(came_from_inside):
        kept.append(step[kept[-1]])
    return kept[::-1]

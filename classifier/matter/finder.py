"""Choosing a document's matter, in three steps.

Naive Bayes scores each passage by its words. A small network judges it again by its shape and the scores around
it. Viterbi decoding then joins passages into runs.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors.numpy import load_file

from classifier.data import Example, Spans
from classifier.matter import boilerplate, context
from classifier.matter.passages import Passage, passages, scores

WEIGHTS = Path(__file__).parent / "weights.safetensors"
REPEATED_SCORE = -8.0  # of the office's own boilerplate
# A text is cut only if a passage of this length scores this much, and another is clearly boilerplate.
MIN_WORDS, MIN_BEST = 3, -2.0
# In log-odds, the cost of entering or leaving the matter.
SWITCH_IN_LINE, SWITCH_AT_LINE_END = 1.0, 0.6
MIN_ODDS, MARGIN = 0.5, 1.0  # matter needs the first, or to be within the second of the best passage
MIN_RUN_SHARE = 0.3  # of the strongest run's words, each counted by its probability
# One paragraph with fewer words of clear boilerplate is a plain account, and loses those at most.
PLAIN_WORDS = 20
# It often shares a sentence with the facts, so no passage would set it apart. "Oi" is also a telephone company.
_GREETING = re.compile(
    r"(?:(?:bom dia|boa tarde|boa noite|ol[aá]|oi(?=[,!]| bo[ma] ))(?: a todos)?[\s,.!]+)+(?=\w)", re.IGNORECASE
)


@dataclass(frozen=True)
class MatterFinder:
    weights: Mapping[str, np.ndarray]  # of the terms' buckets, and of the network's two layers
    boilerplate: frozenset[int] = frozenset()  # the office's own

    @classmethod
    def fit(cls, examples: Sequence[Example]) -> Self:
        """The bundled weights, and what these examples repeat."""
        return cls(_bundled().weights, boilerplate.learn(examples))

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> Self:
        weights = {name: value.astype(np.float32) for name, value in state.items() if name != "boilerplate"}
        return cls(weights, frozenset(state.get("boilerplate", ())))

    @property
    def state(self) -> dict[str, Any]:
        return {**self.weights, "boilerplate": sorted(self.boilerplate)}

    def find(self, text: str) -> Spans:
        """The spans of a text's matter. A text in which none stands out is all matter."""
        found = passages(text)
        kept = self._choose(text, found)
        if all(kept) or not any(kept):
            spans = [(0, len(text))]
        else:
            runs = (list(run) for is_kept, run in groupby(range(len(kept)), kept.__getitem__) if is_kept)
            spans = [(found[run[0]].start, found[run[-1]].end) for run in runs]
        if greeting := _GREETING.match(text, *spans[0]):
            spans[0] = greeting.end(), spans[0][1]
        return tuple(spans)

    def extract(self, text: str) -> str:
        """The matter alone."""
        return "\n".join(text[start:end] for start, end in self.find(text))

    def _choose(self, text: str, found: Sequence[Passage]) -> list[bool]:
        """Whether to keep each passage, or nothing if the text is not to be cut."""
        if len(found) < 2:
            return []
        weights = self.weights
        scored, repeated = scores(found, weights["terms"]), boilerplate.repeated(found, self.boilerplate)
        for index in repeated:
            scored[index] = REPEATED_SCORE
        sentences = (score for score, each in zip(scored, found, strict=True) if len(each.words) >= MIN_WORDS)
        if min(scored) > context.CLEARLY_BOILERPLATE or all(score < MIN_BEST for score in sentences):
            return []
        hidden = np.maximum(context.features(text, found, scored) @ weights["hidden"] + weights["hidden_bias"], 0)
        odds = (hidden @ weights["output"] + weights["output_bias"]).ravel()
        odds[repeated] = REPEATED_SCORE
        lengths = np.array([len(passage.words) for passage in found])
        gains = odds - min(MIN_ODDS, odds.max() - MARGIN)
        gains[odds.argmax()] += 2 * SWITCH_IN_LINE  # so that the best is always kept
        costs = [SWITCH_AT_LINE_END if passage.opens_line else SWITCH_IN_LINE for passage in found[1:]]
        kept = _viterbi(gains.tolist(), costs)
        is_clear = np.array(scored) <= context.CLEARLY_BOILERPLATE
        if "\n" not in text and lengths[is_clear].sum() < PLAIN_WORDS:
            return (np.array(kept) | ~is_clear).tolist()
        return _without_weak_runs(kept, lengths * (1 + np.tanh(odds / 2)) / 2)


def find_matter(text: str) -> Spans:
    """By the bundled weights alone, for Portuguese."""
    return _bundled().find(text)


def extract_matter(text: str) -> str:
    return _bundled().extract(text)


@cache
def _bundled() -> MatterFinder:
    return MatterFinder.restore(load_file(WEIGHTS))


def _without_weak_runs(kept: Sequence[bool], likely_words: np.ndarray) -> list[bool]:
    """A stray sentence that reads like facts, far from the rest, is usually a motto or a cover note."""
    runs = [list(run) for is_kept, run in groupby(range(len(kept)), kept.__getitem__) if is_kept]
    strengths = [likely_words[run].sum() for run in runs]
    least = MIN_RUN_SHARE * max(strengths, default=0)
    strong = {index for run, strength in zip(runs, strengths, strict=True) if strength >= least for index in run}
    return [index in strong for index in range(len(kept))]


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

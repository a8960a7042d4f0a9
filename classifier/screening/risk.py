"""The risk model, which finds the danger and abuse that people tell of without the obvious words.

Logistic regressions score every sentence and run of sentences of the masked text, and the highest score counts.
Each further passage is another chance of a false alarm. So for urgency, one more regression first sets aside the
sentences that only surround the case, which leaves a long document about as many passages as its facts alone.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, groupby
from pathlib import Path
from typing import Any, Self

import numpy as np

from classifier.matter.finder import find_matter
from classifier.screening.features import LONG_AGO, RETURNING, Reading, Terms
from classifier.screening.formalities import without_formalities
from classifier.screening.passages import RUN_WORDS, runs
from classifier.text.masking import find_identifiers
from classifier.text.spans import erase

WEIGHTS = Path(__file__).with_name("weights.npz")
URGENT, SENSITIVE, SURROUNDINGS = range(3)  # the regressions

# The log odds from which each says yes. See `python -m benchmarks.screening --cross-validate`.
THRESHOLDS = np.array([-0.6, -0.3, 1.0])
# A sentence can sound worse alone than among its neighbours, so it must score this much more.
LONE_SENTENCE = 1.0
# The more alarming a sentence is, the surer the model must be to set it aside, by this share of its score.
CAUTION_IN_MATTER, CAUTION_OUTSIDE = 0.75, 0.25
OUTSIDE_MATTER = 1.0  # what the matter finder's agreement adds to the log odds of surroundings
CONTEXT = 2  # sentences of the distant past that are kept on either side of one that says the danger is back

type Passage = tuple[int, ...]  # the numbers of its sentences
type Scorer = Callable[[Passage], np.ndarray]


@dataclass(frozen=True, slots=True)
class Risk:
    urgent: bool
    sensitive: bool
    passage: tuple[int, int]  # the most alarming part of the text, in code points


class Vocabulary:
    """Each kind of term has its own stretch of the weights' rows."""

    def __init__(self, kinds: Sequence[Sequence[str]]) -> None:
        self.kinds = kinds
        rows = count()
        self._rows = [dict(zip(terms, rows, strict=False)) for terms in kinds]

    def encode(self, terms: Terms) -> tuple[list[int], np.ndarray]:
        """The rows of the known terms, and their values. Spellings are many, so they share a length of one."""
        words, spellings, concepts = (
            [row for row in map(rows.get, kind) if row is not None]
            for rows, kind in zip(self._rows, terms, strict=True)
        )
        values = np.ones(len(spellings) + len(words) + len(concepts))
        values[: len(spellings)] = max(len(terms.spellings), 1) ** -0.5
        return spellings + words + concepts, values


@dataclass(frozen=True)
class RiskModel:
    vocabulary: Vocabulary
    weights: np.ndarray  # (terms, regressions)
    biases: np.ndarray

    @classmethod
    def load(cls) -> Self:
        with np.load(WEIGHTS) as saved:
            vocabulary = Vocabulary([saved[kind].tolist() for kind in Terms._fields])
            return cls(vocabulary, saved["weights"].astype(float), saved["biases"])

    def save(self) -> None:
        arrays: dict[str, Any] = dict(zip(Terms._fields, self.vocabulary.kinds, strict=True))
        np.savez_compressed(WEIGHTS, weights=self.weights.astype(np.float16), biases=self.biases, **arrays)

    def assess(self, texts: Sequence[str]) -> list[Risk]:
        return [self._assess_one(text) for text in texts]

    def account(self, text: str) -> str:
        """Where an office's phrases count: the text with what is clearly not its account blanked.

        The model alone takes nothing out. The matter finder must agree, or else a date must show that the
        sentence is an old story, in a text too long to be about only that.
        """
        told = without_formalities(text)
        reading, score = self._read(erase(told, find_identifiers(text)))
        outside = _outside_the_matter(text, reading)
        kept = set(_the_case(reading, score, outside))
        is_long = sum(sentence.words for sentence in reading.sentences) > RUN_WORDS
        aside = (
            (sentence.start, sentence.end)
            for number, sentence in enumerate(reading.sentences)
            if number not in kept and (number in outside or (is_long and LONG_AGO in reading.concepts[number]))
        )
        return erase(told, aside)

    def _assess_one(self, text: str) -> Risk:
        identifiers = find_identifiers(text)
        reading, score = self._read(erase(text, identifiers))
        everything = range(len(reading.sentences))
        sensitive = any(margin >= 0 for margin in _margins(reading, score, everything, SENSITIVE).values())

        if (told := without_formalities(text)) != text:
            reading, score = self._read(erase(told, identifiers))
        if not reading.sentences:
            return Risk(False, sensitive, (0, 0))
        margins = _margins(reading, score, _the_case(reading, score, _outside_the_matter(text, reading)), URGENT)
        # A sentence that is alarming by itself is a better pointer than the run around it.
        shown = max(margins, key=lambda each: (len(each) == 1 and margins[each] >= 0, margins[each]))
        first, last = reading.sentences[shown[0]], reading.sentences[shown[-1]]
        return Risk(margins[shown] >= 0, sensitive, (first.start, last.end))

    def _read(self, text: str) -> tuple[Reading, Scorer]:
        reading = Reading(text)

        def over_thresholds(passage: Passage) -> np.ndarray:
            rows, values = self.vocabulary.encode(reading.terms(passage))
            return values @ self.weights.take(rows, axis=0) + self.biases - THRESHOLDS

        return reading, cache(over_thresholds)


def _outside_the_matter(text: str, reading: Reading) -> set[int]:
    starts, ends = zip(*find_matter(text), strict=True)
    return {
        number
        for number, sentence in enumerate(reading.sentences)
        if bisect_right(ends, sentence.start) == bisect_left(starts, sentence.end)
    }


def _the_case(reading: Reading, score: Scorer, outside: set[int]) -> Sequence[int]:
    """The sentences that are not surroundings, or all if none is left."""
    everything = range(len(reading.sentences))
    kept = set()
    for number in everything:
        alone = score((number,))
        alarm = max(alone[URGENT], 0)
        needed = CAUTION_OUTSIDE * alarm - OUTSIDE_MATTER if number in outside else CAUTION_IN_MATTER * alarm
        if alone[SURROUNDINGS] < needed or reading.says_yes(number):
            kept.add(number)
    for number in [number for number in kept if RETURNING in reading.concepts[number]]:
        around = everything[max(0, number - CONTEXT) : number + CONTEXT + 1]
        kept.update(other for other in around if LONG_AGO in reading.concepts[other])
    return sorted(kept) or everything


def _margins(reading: Reading, score: Scorer, kept: Sequence[int], regression: int) -> dict[Passage, float]:
    """By how much each of those sentences, and each run of them, passes what it needs."""
    needed: dict[Passage, float] = {(number,): 0 if reading.says_yes(number) else LONE_SENTENCE for number in kept}
    paragraphs = [list(own) for _, own in groupby(kept, lambda number: reading.sentences[number].paragraph)]
    for numbers in [*(own for own in paragraphs if len(own) > 1), kept]:
        lengths = [reading.sentences[number].words for number in numbers]
        needed |= {tuple(numbers[run]): 0 for run in runs(lengths)}
    return {passage: float(score(passage)[regression]) - extra for passage, extra in needed.items()}

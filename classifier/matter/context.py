"""What the second stage knows of a passage: its score and shape, and the scores around it."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from math import log1p

import numpy as np

from classifier.matter.passages import Passage

CLEARLY_BOILERPLATE = -3.0
MAX_WORDS = 200  # more count as no more, so that a long document looks like those that the network learned from
DECAYS = (0.88, 0.975)  # for each word: a sentence's reach, and a paragraph's


def features(text: str, found: Sequence[Passage], scores: Sequence[float]) -> np.ndarray:
    """(passages, features). Saved models depend on their order."""
    lengths = [max(len(passage.words), 1) for passage in found]
    pairs = list(zip(scores, lengths, strict=True))
    lines = _line_scores(found, pairs)
    count, best, best_line = len(found), max(scores), max(score for score, _ in lines)
    clear = sum(length for score, length in pairs if score <= CLEARLY_BOILERPLATE)
    columns: list[Iterable[float]] = [
        scores,
        map(_size, lengths),
        [passage.opens_line for passage in found],
        [passage.opens_line for passage in found[1:]] + [True],
        [text[passage.end - 1] in ".!?" for passage in found],
        [text[passage.end - 1] == ":" for passage in found],
        [False] + [text[passage.end - 1] == ":" for passage in found[:-1]],
        [0, *scores[:-1]],
        [*scores[1:], 0],
        *zip(*lines, strict=True),
        # The best and the worst before it, and after it.
        *([0, *accumulate(scores[:-1], pick)] for pick in (min, max)),
        *([0, *accumulate(scores[:0:-1], pick)][::-1] for pick in (min, max)),
        *(_recent(pairs, decay) for decay in DECAYS),
        *(_recent(pairs[::-1], decay)[::-1] for decay in DECAYS),
        *([value] * count for value in (best, best_line, _size(clear), clear / sum(lengths))),
    ]
    return np.array([list(column) for column in columns], np.float32).T


def _size(words: int) -> float:
    return log1p(min(words, MAX_WORDS))


def _line_scores(found: Sequence[Passage], pairs: Sequence[tuple[float, int]]) -> list[tuple[float, float]]:
    """For each passage, its line's mean score and its size."""
    numbers = list(accumulate(passage.opens_line for passage in found))
    lines = []
    for _, indexes in groupby(range(len(found)), numbers.__getitem__):
        line = [pairs[index] for index in indexes]
        words = sum(length for _, length in line)
        lines += [(sum(score * length for score, length in line) / words, _size(words))] * len(line)
    return lines


def _recent(pairs: Sequence[tuple[float, int]], decay: float) -> list[float]:
    """The exponential moving average of the scores of the words before each passage."""
    averages = [0.0]
    for score, length in pairs[:-1]:
        averages.append(score + (averages[-1] - score) * decay**length)
    return averages

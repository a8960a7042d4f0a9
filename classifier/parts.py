"""Noticing that a text raises several matters, because its passages point to different labels.

One matter's consequences also point elsewhere ("the road is mud, so the school bus gets stuck"). A part counts
only if the model is sure of it on its own, and it must be surer of one that resembles or interrupts another.
"""

from collections.abc import Collection, Sequence
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from classifier.data import Spans
from classifier.matter.passages import passages

if TYPE_CHECKING:
    from classifier.model import Classifier

MEMBER = "linear"  # as good as the blend on single sentences, at a tenth of the cost
MAX_PASSAGES, MAX_PARTS = 150, 9
MIN_WORDS, MIN_PROBABILITY = 6, 0.7  # of a passage that can start a part
MIN_ODDS, INTERRUPTION = 2.5, 2.0  # in log-odds: what a part needs, and what it loses by interrupting another
# The cosine between two parts' embeddings above which they are held to be related, and the odds lost per unit.
RELATED, RELATED_COST, MAX_UNRELATED_GAIN = 0.62, 25.0, 1.5


class Part(NamedTuple):
    label: str
    spans: Spans


def find_parts(model: Classifier, text: str, matter: Spans, exclude: Collection[str] = ()) -> list[Part]:
    """The parts of a text's `matter` in their order, or none if it seems to be about one thing."""
    found = [each for each in passages(text) if any(a < each.end and each.start < b for a, b in matter)]
    found = found[:MAX_PASSAGES]
    long_enough = [row for row, each in enumerate(found) if len(each.words) >= MIN_WORDS]
    if len(long_enough) < 2:
        return []
    member = MEMBER if MEMBER in model.blends else None
    sentences = [text[each.start : each.end] for each in found]
    probabilities = model.probabilities(sentences, member)
    anchors = {
        row: label
        for row in long_enough
        if probabilities[row, label := int(probabilities[row].argmax())] >= MIN_PROBABILITY
        and model.labels[label] not in exclude
    }
    # The weakest part is dissolved into its neighbours until those that remain all stand.
    while len(labels := list(dict.fromkeys(anchors.values()))) > 1:
        assigned = _assign(anchors, np.log(probabilities + 1e-9))
        texts = [" ".join(s for s, to in zip(sentences, assigned, strict=True) if to == label) for label in labels]
        whole = model.probabilities(texts, member)[range(len(labels)), labels]
        # An introduction, or a dissolved neighbour, must not weaken a part that one of its passages makes clear.
        best = [max(probabilities[row, to] for row, to in anchors.items() if to == label) for label in labels]
        sure = np.maximum(whole, best).clip(1e-6, 1 - 1e-6)
        odds = np.log(sure / (1 - sure)) - INTERRUPTION * np.isin(labels, _interrupting(assigned))
        if model.encoder and odds.min() + MAX_UNRELATED_GAIN >= MIN_ODDS:  # or no embedding could save it
            gains = _unrelatedness(model.encoder.encode(texts), odds)
            # Once two parts stand, the text is a list of matters, and the others may resemble them.
            odds += gains.clip(0) if (odds + gains >= MIN_ODDS).sum() > 1 else gains
        if odds.min() >= MIN_ODDS and len(labels) <= MAX_PARTS:
            runs = [(to, list(rows)) for to, rows in groupby(range(len(found)), assigned.__getitem__)]
            spans = [(to, (found[rows[0]].start, found[rows[-1]].end)) for to, rows in runs]
            return [Part(model.labels[n], tuple(span for to, span in spans if to == n)) for n in labels]
        anchors = {row: label for row, label in anchors.items() if label != labels[odds.argmin()]}
    return []


def _assign(anchors: dict[int, int], evidence: np.ndarray) -> list[int]:
    """A label for every passage. Between two anchors, the label changes where the evidence is best served."""
    assigned = [next(iter(anchors.values()))] * len(evidence)
    for (first, before), (last, after) in pairwise(anchors.items()):
        gains = np.cumsum(evidence[first:last, before] - evidence[first:last, after])
        cut = first + 1 + int(gains.argmax())
        assigned[cut:] = [after] * (len(assigned) - cut)
    return assigned


def _interrupting(assigned: Sequence[int]) -> list[int]:
    """The labels that stand between two runs of another. People finish one matter before they start the next."""
    runs = [label for label, _rows in groupby(assigned)]
    return [label for n, label in enumerate(runs) if set(runs[:n]) & set(runs[n + 1 :]) - {label}]


def _unrelatedness(embeddings: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """What each part gains or loses by its distance from the strongest."""
    gains = np.minimum(RELATED_COST * (RELATED - embeddings @ embeddings[odds.argmax()]), MAX_UNRELATED_GAIN)
    gains[odds.argmax()] = MAX_UNRELATED_GAIN
    return gains

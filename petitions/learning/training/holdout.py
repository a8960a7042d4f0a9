"""The train/test split. Neither the candidate nor the live model may have been trained on the test set."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from petitions.learning.labels import UNCHECKED, Label
from petitions.learning.models import INDEPENDENT
from petitions.ml.labels import Example, MatterFinder, find_near_duplicates
from petitions.records.models import Source

MIN_LABELS = 20  # with fewer, a test would say nothing and cost the model its only examples
TARGET_HELD_OUT = 100  # held-out labels, after which less trustworthy ones are not added
MAX_HELD_OUT = 3000
NEWEST_ALWAYS_TRAINED = 10  # the latest labels are always learned, since people retrain to see them take effect
MAX_DUPLICATES = 5  # a text sent more often is a campaign, and stays in the training set

TIERS = [INDEPENDENT, (Source.RECEIVER, Source.SEEN), UNCHECKED]


@dataclass(frozen=True)
class LiveModelData:
    """What the live model was trained and tested on."""

    trained_on: Collection[int] = ()  # petition ids
    tested_on: Collection[int] = ()  # likewise
    unlabelled_texts: Sequence[str] = ()  # the texts that it learned and that have since lost their label


@dataclass(frozen=True)
class Split:
    training: list[Label]
    held_out: list[Label]
    # The rest of the live model's test. Only the comparison uses it, so that no batch crowds out old evidence.
    previous_test: list[Label]


def split(labels: Sequence[Label], live_data: LiveModelData) -> Split:
    if len(labels) < MIN_LABELS:
        return Split(list(labels), [], [])
    # Models read only the matter, so that is what makes two texts copies.
    finder = MatterFinder.fit([Example(label.text, label.area) for label in labels])
    texts = [finder.extract(text) for text in (*(label.text for label in labels), *live_data.unlabelled_texts)]
    aside: set[int] = set()

    def set_aside(candidates: list[int]) -> Iterator[Label]:
        for index, copies in zip(candidates, find_near_duplicates(texts, candidates), strict=True):
            seen = any(copy >= len(labels) or labels[copy].petition_id in live_data.trained_on for copy in copies)
            if not seen and index not in aside and len(copies) <= MAX_DUPLICATES:
                aside.update({index, *copies})
                yield labels[index]

    held_out: list[Label] = []
    for candidates in _candidates(labels, live_data.trained_on):
        if len(held_out) < TARGET_HELD_OUT:
            held_out += set_aside(candidates)
    earlier = [n for n, label in enumerate(labels) if label.petition_id in live_data.tested_on and n not in aside]
    previous_test = list(set_aside(earlier))
    return Split([label for index, label in enumerate(labels) if index not in aside], held_out, previous_test)


def _candidates(labels: Sequence[Label], learned: Collection[int]) -> Iterator[list[int]]:
    """Indexes, most trusted tier first. Sampling is by a hash of the text, so it is stable between runs."""
    share = min(0.2, max(0.1, TARGET_HELD_OUT / len(labels)), MAX_HELD_OUT / len(labels))
    blind = sum(label.source == Source.BLIND for label in labels)
    blind_share = min(len(labels) / 3, MAX_HELD_OUT) / max(blind, 1)
    latest = set(sorted(labels, key=lambda label: (label.given, label.petition_id))[-NEWEST_ALWAYS_TRAINED:])

    def is_sampled(label: Label) -> bool:
        if label.source == Source.BLIND:
            return _hash_fraction(label) < blind_share
        return _hash_fraction(label) < share and label not in latest

    drawn = [n for n, label in enumerate(labels) if label.petition_id not in learned and is_sampled(label)]
    for tier in TIERS:
        yield [index for source in tier for index in drawn if labels[index].source == source]


def _hash_fraction(label: Label) -> float:
    return int.from_bytes(hashlib.sha256(label.text.encode()).digest()[:4]) / 2**32

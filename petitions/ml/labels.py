"""Statistics of texts and labels. Importing this is light: scikit-learn loads only when a function needs it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from classifier.data import Example
from classifier.labels.binomial import Share
from classifier.labels.drift import Drift, find_drift
from classifier.labels.paired import PairedCounts
from classifier.matter.finder import MatterFinder

if TYPE_CHECKING:
    from classifier.labels import noise

__all__ = ["Drift", "Example", "MatterFinder", "PairedCounts", "Share", "find_drift"]


def measure(truth: Sequence[str], probabilities: Any, labels: Sequence[str]) -> dict[str, Any]:
    from classifier import evaluation

    return evaluation.measure(truth, probabilities, labels)


def find_near_duplicates(texts: Sequence[str], wanted: Sequence[int]) -> Iterator[set[int]]:
    from classifier.labels import duplicates

    return duplicates.find_near_duplicates(texts, wanted)


def score_labels(examples: Sequence[Example], **options: Any) -> list[noise.LabelScore]:
    from classifier.labels import noise

    return noise.score_labels(examples, **options)

"""The papers' metrics, from true labels and probabilities. Importing it loads neither torch nor spaCy."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from classifier.data import SUGGESTIONS
from classifier.errors import ClassifierError

CALIBRATION_BINS = 10
# The MFMI paper's bands: the most training examples that a label of each has.
FREQUENCIES = {"low": 10, "medium": 100, "high": np.inf}


def measure(truth: Sequence[str], probabilities: np.ndarray, labels: Sequence[str]) -> dict[str, Any]:
    """Metrics from 0 to 1. A true label that the model lacks counts as a miss.

    As in scikit-learn, macro averages run over the labels that are either true or predicted.
    """
    if not len(truth):
        raise ClassifierError("There is no labelled text to measure on.")
    names = [*labels, *sorted(set(truth) - set(labels))]
    index = {name: number for number, name in enumerate(names)}
    true = np.array([index[label] for label in truth])
    ranked = np.argsort(-probabilities, axis=1, kind="stable")[:, :SUGGESTIONS]
    counts = np.zeros((len(names), len(names)), int)
    np.add.at(counts, (true, ranked[:, 0]), 1)
    hits, support, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    seen = np.flatnonzero(support + predicted)
    scores = {
        "precision": hits / np.maximum(predicted, 1),
        "recall": hits / np.maximum(support, 1),
        "f1": 2 * hits / np.maximum(support + predicted, 1),
    }
    return {
        "examples": len(true),
        "accuracy": float(hits.sum() / len(true)),
        "top5": float((ranked == true[:, None]).any(axis=1).mean()),
        **{f"macro_{name}": float(values[seen].mean()) for name, values in scores.items()},
        "calibration_error": calibration_error(probabilities.max(axis=1), ranked[:, 0] == true),
        "per_label": {
            names[i]: {**{name: float(values[i]) for name, values in scores.items()}, "support": int(support[i])}
            for i in seen
        },
        "confusion": {"labels": [names[i] for i in seen], "counts": counts[np.ix_(seen, seen)].tolist()},
    }


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over equally wide bins of confidence."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, weights=confidence - correct)).sum() / len(correct))


def f1_by_frequency(metrics: Mapping[str, Any], counts: Mapping[str, int]) -> dict[str, float | None]:
    """The macro F1 of labels with few, some and many training examples, or None where there are none."""
    bands: dict[str, list[float]] = {name: [] for name in FREQUENCIES}
    for label, scores in metrics["per_label"].items():
        band = next(name for name, most in FREQUENCIES.items() if counts.get(label, 0) <= most)
        bands[band].append(scores["f1"])
    return {name: float(np.mean(scores)) if scores else None for name, scores in bands.items()}

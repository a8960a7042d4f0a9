"""The papers' metrics, from true labels and probabilities. Importing it loads neither torch nor spaCy."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, confusion_matrix, precision_recall_fscore_support

from classifier.data import SUGGESTIONS
from classifier.errors import ClassifierError

CALIBRATION_BINS = 10
# The MFMI paper's bands: the most training examples that a label of each has.
FREQUENCIES = {"low": 10, "medium": 100, "high": np.inf}


def measure(truth: Sequence[str], probabilities: np.ndarray, labels: Sequence[str]) -> dict[str, Any]:
    """Metrics from 0 to 1. A true label that the model lacks counts as a miss.

    Macro averages run over the labels in `truth`, so that all models are averaged over the same ones.
    """
    if not len(truth):
        raise ClassifierError("There is no labelled text to measure on.")
    # Not scikit-learn's top-k score, which refuses a true label that has no column.
    ranked = np.array(labels)[np.argsort(-probabilities, axis=1, kind="stable")[:, :SUGGESTIONS]]
    predicted, is_right = ranked[:, 0].tolist(), ranked == np.array(truth)[:, None]
    names = [*labels, *sorted(set(truth) - set(labels))]
    tested = [name for name in names if name in truth]
    *columns, support = precision_recall_fscore_support(
        truth, predicted, labels=tested, average=None, zero_division=0
    )
    scores = dict(zip(("precision", "recall", "f1"), columns, strict=True))
    counts = confusion_matrix(truth, predicted, labels=names)
    seen = np.flatnonzero(counts.sum(axis=0) + counts.sum(axis=1))
    return {
        "examples": len(truth),
        "accuracy": float(accuracy_score(truth, predicted)),
        "top5": float(is_right.any(axis=1).mean()),
        **{f"macro_{name}": float(values.mean()) for name, values in scores.items()},
        "calibration_error": calibration_error(probabilities.max(axis=1), is_right[:, 0]),
        "per_label": {
            label: {**{name: float(values[i]) for name, values in scores.items()}, "support": int(support[i])}
            for i, label in enumerate(tested)
        },
        "confusion": {"labels": [names[i] for i in seen], "counts": counts[np.ix_(seen, seen)].tolist()},
    }


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    """Expected calibration error, over equally wide bins. scikit-learn's curve omits the bins' sizes."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, weights=confidence - correct)).sum() / len(correct))


def f1_by_frequency(metrics: Mapping[str, Any], counts: Mapping[str, int]) -> dict[str, float | None]:
    """The macro F1 of labels with few, some and many training examples, or None where there are none."""
    bands: dict[str, list[float]] = {name: [] for name in FREQUENCIES}
    for label, scores in metrics["per_label"].items():
        band = next(name for name, most in FREQUENCIES.items() if counts.get(label, 0) <= most)
        bands[band].append(scores["f1"])
    return {name: float(np.mean(scores)) if scores else None for name, scores in bands.items()}

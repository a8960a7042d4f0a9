import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from classifier.evaluation import f1_by_frequency, measure


def test_macro_averages_agree_with_scikit_learn_and_an_unknown_label_is_a_miss():
    random = np.random.default_rng(0)
    labels, truth = list("abcdefg"), list(random.choice(list("abcdez"), 200))
    probabilities = random.dirichlet(np.ones(7), 200)
    guesses = [labels[column] for column in probabilities.argmax(axis=1)]
    metrics = measure(truth, probabilities, labels)

    expected = precision_recall_fscore_support(
        truth, guesses, labels=list("abcdez"), average="macro", zero_division=0
    )[:3]
    assert [metrics[f"macro_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(expected)
    assert metrics["per_label"]["z"] == {"precision": 0, "recall": 0, "f1": 0, "support": truth.count("z")}


def test_a_worked_example():
    row = [0.5, 0.2, 0.12, 0.09, 0.06, 0.03]
    metrics = measure(["a", "e", "f", "b"], np.array([row] * 4), list("abcdef"))

    assert (metrics["accuracy"], metrics["top5"], metrics["calibration_error"]) == (0.25, 0.75, 0.25)
    assert metrics["confusion"] == {"labels": list("abef"), "counts": [[1, 0, 0, 0]] * 4}
    assert f1_by_frequency(metrics, {"a": 101, "b": 10}) == {"low": 0, "medium": None, "high": 0.4}


def test_two_models_are_averaged_over_the_same_labels_whatever_they_predict():
    truth = list("aabb")
    strays, confuses = (
        measure(truth, np.eye(3)[guesses], list("abc")) for guesses in ([0, 0, 1, 2], [0, 0, 1, 0])
    )

    assert list(strays["per_label"]) == list(confuses["per_label"]) == ["a", "b"]
    assert strays["macro_f1"] == pytest.approx((1 + 2 / 3) / 2)
    assert confuses["macro_f1"] == pytest.approx((4 / 5 + 2 / 3) / 2)
    assert strays["confusion"] == {"labels": list("abc"), "counts": [[2, 0, 0], [0, 1, 1], [0, 0, 0]]}

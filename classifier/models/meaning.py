"""Logistic regression over the pretrained encoder's sentence vectors.

As in the linear model, a text's likeness to each label's description is added.
"""

from collections.abc import Sequence

import numpy as np

from classifier.models.base import Lesson, Method
from classifier.models.classical import coefficients
from classifier.progress import Step
from classifier.text.tokens import Document


class Meaning(Method):
    DEFAULTS = {"meaning_c": 3.0, "meaning_likeness": 3.0}
    SEARCH = {"meaning_c": [1.0, 3.0, 10.0, 30.0]}
    TRUST = 1.5

    def fit(self, lesson: Lesson, step: Step, validation: Lesson | None = None) -> None:
        from sklearn.linear_model import LogisticRegression

        meanings = np.array([document.meaning for document in lesson.documents])
        centre = meanings.mean(axis=0)
        regression = LogisticRegression(alpha=1 / self.options["meaning_c"], tol=5e-4, max_iter=500)
        regression.fit(meanings - centre, lesson.targets, sample_weight=lesson.balanced_weights)
        self.state = {**coefficients(regression), "centre": centre}
        described = np.array([document.meaning for document in lesson.descriptions])
        self.state["weights"] += self.options["meaning_likeness"] * described.T

    def scores(self, documents: Sequence[Document]) -> np.ndarray:
        meanings = np.array([document.meaning for document in documents])
        return (meanings - self.state["centre"]) @ self.state["weights"] + self.state["bias"]

    def contributions(self, document: Document) -> np.ndarray:
        """How far each word's part of the vector is from the same part of an average text."""
        assert document.word_meanings is not None and document.meaning is not None
        parts = document.word_meanings @ document.meaning
        return (document.word_meanings - np.outer(parts, self.state["centre"])) @ self.state["weights"]

"""Logistic regression over the pretrained encoder's sentence vectors."""

from collections.abc import Sequence

import numpy as np

from classifier.models.base import Lesson, Method
from classifier.models.classical import coefficients
from classifier.progress import Step
from classifier.text.tokens import Document


class Meaning(Method):
    DEFAULTS = {"c": 4.0}
    SEARCH = {"c": [1.0, 2.0, 4.0, 10.0, 30.0]}
    TRUST = 1.5

    def fit(self, lesson: Lesson, step: Step, validation: Lesson | None = None) -> None:
        from sklearn.linear_model import LogisticRegression

        meanings = np.array([document.meaning for document in lesson.documents])
        centre = meanings.mean(axis=0)
        regression = LogisticRegression(C=self.options["c"], tol=5e-4, max_iter=500)
        regression.fit(meanings - centre, lesson.targets, sample_weight=lesson.balanced_weights)
        self.state = {**coefficients(regression), "centre": centre}

    def scores(self, documents: Sequence[Document]) -> np.ndarray:
        meanings = np.array([document.meaning for document in documents])
        return (meanings - self.state["centre"]) @ self.state["weights"] + self.state["bias"]

    def contributions(self, document: Document) -> np.ndarray:
        """How far each word's part of the vector is from the same part of an average text."""
        assert document.word_meanings is not None and document.meaning is not None
        parts = document.word_meanings @ document.meaning
        return (document.word_meanings - np.outer(parts, self.state["centre"])) @ self.state["weights"]

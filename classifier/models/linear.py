"""The tuned linear model: a class-balanced SVM over sublinear TF-IDF with character n-grams."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np

from classifier.features.ngrams import NGrams
from classifier.features.opening import opening_bonus
from classifier.models.base import Dataset, Method
from classifier.progress import Step
from classifier.text.tokens import Document


class Linear(Method):
    # Cosine similarity to a label's description counts too. It holds up best on texts unlike the examples.
    DEFAULTS = {"c": 0.7, "likeness": 0.7}
    SEARCH = {"c": [0.1, 0.3, 0.7, 1.5, 3.0]}
    SCORE_SCALE = 6.0

    def fit(self, dataset: Dataset, step: Step, validation: Dataset | None = None) -> None:
        from sklearn.svm import LinearSVC

        texts = [document.words for document in dataset.documents]
        ngrams = NGrams.fit(texts, dataset.weights, dataset.language, opening_bonus(texts, dataset.targets))
        features = ngrams.transform(texts).astype(np.float64)
        balanced = dataset.balanced_weights
        weights = np.zeros((len(ngrams.terms), len(dataset.labels)), np.float32)
        bias = np.zeros(len(dataset.labels), np.float32)
        # One label at a time, so that progress shows and a run can be cancelled.
        for label in range(len(dataset.labels)):
            step(label / len(dataset.labels))
            wanted = dataset.targets == label
            svm = LinearSVC(C=self.options["c"], dual=True, tol=0.2, random_state=dataset.seed)
            svm.fit(features, wanted, sample_weight=np.where(wanted, balanced, dataset.weights))
            weights[:, label], bias[label] = svm.coef_[0], svm.intercept_[0]
        described = ngrams.transform([document.words for document in dataset.descriptions]).tocoo()
        weights[described.col, described.row] += self.options["likeness"] * described.data
        self.state = {**vars(ngrams), "weights": weights, "bias": bias}

    @property
    def ngrams(self) -> NGrams:
        return NGrams(*(self.state[field.name] for field in fields(NGrams)))

    def scores(self, documents: Sequence[Document]) -> np.ndarray:
        features = self.ngrams.transform([document.words for document in documents])
        return features @ self.state["weights"] + self.state["bias"]

    def contributions(self, document: Document) -> np.ndarray:
        return self.ngrams.by_word(document.words).astype(np.float32) @ self.state["weights"]

    def shift(self, document: Document, source: int, target: int, amount: float) -> None:
        """Move that much of the document's score from one label to another."""
        row = self.ngrams.transform([document.words])
        change = amount * row.data / (row.data @ row.data)
        self.state["weights"][row.indices, source] -= change
        self.state["weights"][row.indices, target] += change

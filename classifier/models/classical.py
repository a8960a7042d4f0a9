"""Noguti et al.'s logistic regression and SVMs. scikit-learn fits them, and only arrays are kept."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from classifier.features.paper import fit_features, transform
from classifier.models.base import Dataset, Method, State
from classifier.progress import Step
from classifier.text.tokens import Document


class Classical(Method):
    """A method that reads one of the paper's three kinds of features."""

    DEFAULTS: ClassVar[dict[str, Any]] = {"features": "tfidf-large"}

    @property
    def needs_vectors(self) -> bool:
        return self.options["features"] == "vectors"

    def fit(self, dataset: Dataset, step: Step, validation: Dataset | None = None) -> None:
        self.state = fit_features(self.options["features"], dataset.documents, dataset.language, dataset.vectors)
        self.state |= self.learn(transform(self.state, dataset.documents), dataset, step)

    def scores(self, documents: Sequence[Document]) -> np.ndarray:
        return np.asarray(self.decide(transform(self.state, documents)), np.float32)

    @abstractmethod
    def learn(self, features: Any, dataset: Dataset, step: Step) -> State: ...

    @abstractmethod
    def decide(self, features: Any) -> np.ndarray: ...


def coefficients(estimator: Any) -> State:
    """A linear estimator's weights (features, labels) and bias. Of two labels, it scores only the second."""
    sides = [-0.5, 0.5] if len(estimator.classes_) == 2 else 1.0
    return {
        "weights": (estimator.coef_.T * sides).astype(np.float32),
        "bias": (estimator.intercept_ * sides).astype(np.float32),
    }


class Logistic(Classical):
    DEFAULTS = {**Classical.DEFAULTS, "c": 10.0}
    SEARCH = {"c": [0.3, 1.0, 3.0, 10.0, 30.0, 100.0]}

    def learn(self, features: Any, dataset: Dataset, step: Step) -> State:
        from sklearn.linear_model import LogisticRegression

        regression = LogisticRegression(alpha=1 / self.options["c"], max_iter=500)
        return coefficients(regression.fit(features, dataset.targets, sample_weight=dataset.weights))

    def decide(self, features: Any) -> np.ndarray:
        return features @ self.state["weights"] + self.state["bias"]


class LinearSVM(Logistic):
    DEFAULTS = {**Classical.DEFAULTS, "c": 1.0}
    SEARCH = {"c": [0.1, 0.3, 1.0, 3.0, 10.0]}
    SCORE_SCALE = 5.0

    def learn(self, features: Any, dataset: Dataset, step: Step) -> State:
        from sklearn.svm import LinearSVC

        svm = LinearSVC(C=self.options["c"], random_state=dataset.seed)
        return coefficients(svm.fit(features, dataset.targets, sample_weight=dataset.weights))


class RadialSVM(Classical):
    """One label against the rest, over a kernel matrix that is computed once."""

    DEFAULTS = {**Classical.DEFAULTS, "c": 3.0, "gamma": 1.0}
    SEARCH = {"c": [1.0, 3.0, 10.0, 30.0], "gamma": [0.25, 0.5, 1.0, 2.0]}
    SCORE_SCALE = 5.0

    def learn(self, features: Any, dataset: Dataset, step: Step) -> State:
        from sklearn.svm import SVC

        kernel = self._kernel(features, features).astype(np.float64)
        duals, bias = np.zeros((len(kernel), len(dataset.labels)), np.float32), np.zeros(len(dataset.labels))
        for label in range(len(dataset.labels)):
            step(label / len(dataset.labels))
            svm = SVC(C=self.options["c"], kernel="precomputed")
            svm.fit(kernel, dataset.targets == label, sample_weight=dataset.weights)
            duals[svm.support_, label], bias[label] = svm.dual_coef_[0], svm.intercept_[0]
        support = sparse.csr_matrix(features)
        return {
            "duals": duals,
            "bias": bias,
            "data": support.data,
            "indices": support.indices,
            "ends": support.indptr,
        }

    def decide(self, features: Any) -> np.ndarray:
        state = self.state
        shape = (len(state["duals"]), features.shape[1])
        support = sparse.csr_matrix((state["data"], state["indices"], state["ends"]), shape)
        return self._kernel(features, support) @ state["duals"] + state["bias"]

    def _kernel(self, first: Any, second: Any) -> np.ndarray:
        from sklearn.metrics.pairwise import rbf_kernel

        return rbf_kernel(first, second, gamma=self.options["gamma"])

"""Two linear methods over the pretrained encoder's sentence vectors."""

from collections.abc import Sequence

import numpy as np

from classifier.data import Kind
from classifier.models.base import Dataset, Method
from classifier.models.classical import coefficients
from classifier.progress import Step
from classifier.text.tokens import Document


class EmbeddingMethod(Method):
    NEEDS_ENCODER = True

    def scores(self, documents: Sequence[Document]) -> np.ndarray:
        embeddings = np.array([document.embedding for document in documents])
        return (embeddings - self.state["centre"]) @ self.state["weights"] + self.state["bias"]

    def contributions(self, document: Document) -> np.ndarray:
        """How far each word's part of the vector is from the same part of an average text."""
        assert document.word_embeddings is not None and document.embedding is not None
        parts = document.word_embeddings @ document.embedding
        return (document.word_embeddings - np.outer(parts, self.state["centre"])) @ self.state["weights"]


class EmbeddingRegression(EmbeddingMethod):
    """Logistic regression. As in the linear model, cosine similarity to each label's description is added."""

    DEFAULTS = {"meaning_c": 3.0, "meaning_likeness": 3.0}
    SEARCH = {"meaning_c": [1.0, 3.0, 10.0, 30.0]}
    SCORE_SCALE = 1.5

    def fit(self, dataset: Dataset, step: Step, validation: Dataset | None = None) -> None:
        from sklearn.linear_model import LogisticRegression

        embeddings = np.array([document.embedding for document in dataset.documents])
        centre = embeddings.mean(axis=0)
        regression = LogisticRegression(alpha=1 / self.options["meaning_c"], tol=5e-4, max_iter=500)
        regression.fit(embeddings - centre, dataset.targets, sample_weight=dataset.balanced_weights)
        self.state = {**coefficients(regression), "centre": centre}
        described = np.array([document.embedding for document in dataset.descriptions])
        self.state["weights"] += self.options["meaning_likeness"] * described.T


class Likeness(EmbeddingMethod):
    """The nearest prototype, made of a label's description and topics.

    It learns nothing from the examples' style, so it holds up best on writing unlike theirs.
    """

    SCORE_SCALE = 20.0
    GENERAL_FROM = 0.4  # of the way from the average invented petition to the average topic

    def fit(self, dataset: Dataset, step: Step, validation: Dataset | None = None) -> None:
        from sklearn.preprocessing import normalize

        embeddings = np.array([document.embedding for document in dataset.documents])
        topics = [
            (dataset.targets == label) & (dataset.kinds == Kind.TOPIC) for label in range(len(dataset.labels))
        ]
        described = np.array([document.embedding for document in dataset.descriptions])
        averaged = np.array([embeddings[rows].mean(axis=0) for rows in topics])
        prototypes = normalize(sum(normalize(view - view.mean(axis=0)) for view in (described, averaged)))
        bias = np.zeros(len(prototypes), np.float32)
        self.state = {"weights": prototypes.T, "bias": bias, "centre": embeddings.mean(axis=0)}
        if Kind.INVENTED in dataset.kinds:
            case, topic = (embeddings[dataset.kinds == kind].mean(axis=0) for kind in (Kind.INVENTED, Kind.TOPIC))
            self.state |= {"boundary": case + self.GENERAL_FROM * (topic - case), "to_topics": topic - case}

    def are_general(self, documents: Sequence[Document]) -> np.ndarray:
        """Whether each text speaks of a subject, as the topics do, rather than of someone's case."""
        embeddings = np.array([document.embedding for document in documents])
        return (embeddings - self.state["boundary"]) @ self.state["to_topics"] > 0

"""Noguti et al.'s random forest and gradient boosting. Their trees are kept as plain arrays of nodes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from classifier.models.base import Dataset, State
from classifier.models.classical import Classical
from classifier.progress import Step

LEAF = -1


class Trees(Classical):
    """Each leaf adds an amount to one label's score."""

    def decide(self, features: Any) -> np.ndarray:
        state = self.state
        features = features.toarray() if sparse.issparse(features) else features
        rows = np.arange(len(features))[:, None]
        nodes = np.tile(state["roots"], (len(features), 1))  # (texts, trees)
        while (inner := state["left"][nodes] != LEAF).any():
            goes_left = features[rows, state["feature"][nodes]] <= state["threshold"][nodes]
            nodes = np.where(inner, np.where(goes_left, state["left"][nodes], state["right"][nodes]), nodes)
        scores = np.tile(state["bias"], (len(features), 1))
        np.add.at(scores, (rows, state["label"][nodes]), state["amount"][nodes])
        return scores


def _nodes(trees: Sequence[Any], labels: Sequence[np.ndarray], amounts: Sequence[np.ndarray]) -> State:
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    offsets = np.repeat(roots, sizes)
    left, right, feature, threshold = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("children_left", "children_right", "feature", "threshold")
    )
    return {
        "roots": roots,
        "left": np.where(left == LEAF, LEAF, left + offsets),
        "right": right + offsets,
        "feature": feature.clip(min=0),
        "threshold": threshold,
        "label": np.concatenate(labels),
        "amount": np.concatenate(amounts),
    }


class Forest(Trees):
    DEFAULTS = {**Classical.DEFAULTS, "trees": 200, "max_features": "sqrt"}
    SEARCH = {"trees": [100, 200, 400], "max_features": ["sqrt", "log2"]}
    SCORE_SCALE = 8.0

    def learn(self, features: Any, dataset: Dataset, step: Step) -> State:
        from sklearn.ensemble import RandomForestClassifier

        forest = RandomForestClassifier(
            self.options["trees"], max_features=self.options["max_features"], random_state=dataset.seed
        )
        trees = [each.tree_ for each in forest.fit(features, dataset.targets, sample_weight=dataset.weights)]
        votes = [tree.value[:, 0].argmax(axis=1) for tree in trees]
        amounts = [np.full(tree.node_count, 1 / len(trees)) for tree in trees]
        return {**_nodes(trees, votes, amounts), "bias": np.zeros(len(dataset.labels))}


class Boosting(Trees):
    DEFAULTS = {**Classical.DEFAULTS, "rounds": 100, "depth": 4, "learning_rate": 0.05}
    SEARCH = {"rounds": [50, 100, 200], "depth": [3, 4, 6], "learning_rate": [0.02, 0.05, 0.1]}

    def learn(self, features: Any, dataset: Dataset, step: Step) -> State:
        from sklearn.ensemble import GradientBoostingClassifier

        rounds, rate = self.options["rounds"], self.options["learning_rate"]
        boosting = GradientBoostingClassifier(
            n_estimators=rounds,
            learning_rate=rate,
            max_depth=self.options["depth"],
            max_features="sqrt",
            min_samples_leaf=5,
            random_state=dataset.seed,
        )
        boosting.fit(features, dataset.targets, dataset.weights, monitor=lambda done, *_: step(done / rounds))
        # A round has a tree for each label or, with two labels, for the second alone.
        first = len(dataset.labels) - boosting.estimators_.shape[1]
        pairs = [(label, each.tree_) for row in boosting.estimators_ for label, each in enumerate(row, first)]
        labels = [np.full(tree.node_count, label) for label, tree in pairs]
        amounts = [rate * tree.value[:, 0, 0] for _, tree in pairs]
        return {**_nodes([tree for _, tree in pairs], labels, amounts), "bias": dataset.log_prior.astype(float)}

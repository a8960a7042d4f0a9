"""Making sure that a person who corrects the model sees it learn.

Regularisation lets thousands of examples outvote one. So where the blend still gets an unusually heavy example
wrong, the linear member gets a passive-aggressive update: the smallest one that puts it right.
"""

from collections.abc import Mapping

import numpy as np

from classifier.blending import Blend
from classifier.models.base import Dataset, Method
from classifier.models.linear import Linear

HEAVY = 3  # times the median weight, or times 1 where most examples have faded
MAX_CORRECTIONS = 500
MARGIN = 1.0  # in log-odds, over the next label
PASSES = 5


def enforce_corrections(methods: Mapping[str, Method], blend: Blend, dataset: Dataset) -> None:
    linear = methods.get("linear")
    # Heaviest last, since a later update can undo an earlier one.
    rows = np.argsort(dataset.weights, kind="stable")[-MAX_CORRECTIONS:]
    heavy = dataset.subset(rows[dataset.weights[rows] >= HEAVY * max(1, np.median(dataset.weights))])
    if not isinstance(linear, Linear) or not heavy.documents:
        return
    others = {name: method.scores(heavy.documents) for name, method in methods.items() if method is not linear}
    weight = blend.weights["linear"]
    for _ in range(PASSES):
        for row, (document, label) in enumerate(zip(heavy.documents, heavy.targets, strict=True)):
            scores = {name: each[row] for name, each in others.items()} | {"linear": linear.scores([document])[0]}
            logits = blend.logits(scores)
            rival = max((other for other in range(len(logits)) if other != label), key=logits.__getitem__)
            if (shortfall := MARGIN + logits[rival] - logits[label]) > 0:
                linear.shift(document, rival, label, shortfall / (weight[label] + weight[rival]))

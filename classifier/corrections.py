"""Making sure that a person who corrects the model sees it learn.

Regularisation lets thousands of examples outvote one. So where the blend still gets an unusually heavy example
wrong, the linear member takes the smallest step that puts it right, which carries over to texts like it.
"""

from collections.abc import Mapping

import numpy as np

from classifier.blending import Blend
from classifier.models.base import Lesson, Method
from classifier.models.linear import Linear

HEAVY = 3  # times the median weight
MOST = 500
MARGIN = 1.0  # in log-odds, over the next label
PASSES = 5


def insist(methods: Mapping[str, Method], blend: Blend, lesson: Lesson) -> None:
    linear = methods.get("linear")
    # The heaviest come last, and so have the last word.
    rows = np.argsort(lesson.weights, kind="stable")[-MOST:]
    heavy = lesson.subset(rows[lesson.weights[rows] >= HEAVY * np.median(lesson.weights)])
    if not isinstance(linear, Linear) or not heavy.documents:
        return
    others = {name: method.scores(heavy.documents) for name, method in methods.items() if method is not linear}
    say = blend.weights["linear"]
    for _ in range(PASSES):
        for row, (document, label) in enumerate(zip(heavy.documents, heavy.targets, strict=True)):
            scores = {name: each[row] for name, each in others.items()} | {"linear": linear.scores([document])[0]}
            logits = blend.logits(scores)
            rival = max((other for other in range(len(logits)) if other != label), key=logits.__getitem__)
            if (shortfall := MARGIN + logits[rival] - logits[label]) > 0:
                linear.shift(document, rival, label, shortfall / (say[label] + say[rival]))

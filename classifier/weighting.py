"""Which blends a model has, and what each member weighs in them before any real text has been seen."""

from collections.abc import Mapping

import numpy as np

from classifier.blending import Blend
from classifier.data import BLEND, NO_NETWORKS, QUICK, STUDENTS, Kind
from classifier.models.base import Dataset, Method

# The served blend's members, and their shares when they have learned from real texts.
SHARES = {"linear": 0.35, "encoder": 0.35, "likeness": 0.05, "lstm": 0.125, "mfmi": 0.125}
# When they have learned from invented ones: their shares, and by how much to scale each one's logits, for honest
# percentages. Both were chosen on real writing (benchmarks/starter.py). More likeness would gain a point there,
# and lose several on personal accounts, where the area depends on who was harmed.
STARTER_SHARES = {"linear": 0.64, "encoder": 0.01, "likeness": 0.27, "lstm": 0.04, "mfmi": 0.04}
STARTER_SCALES = {"linear": 0.8, "encoder": 0.6, "likeness": 1.05, "lstm": 1.2, "mfmi": 1.2}


def blend_members(methods: Mapping[str, Method], dataset: Dataset) -> dict[str, dict[str, Method]]:
    """The members of each blend, by its name."""
    parts = {
        QUICK: {name: method for name, method in methods.items() if not method.NEEDS_ENCODER},
        NO_NETWORKS: {name: method for name, method in methods.items() if name not in STUDENTS},
    }
    if dataset.invented_share > 0.5:  # the others then miss too much that the encoder would find
        del parts[QUICK]
    return {
        BLEND: dict(methods),
        **{name: members for name, members in parts.items() if 1 < len(members) < len(methods)},
        **{name: {name: method} for name, method in methods.items()},
    }


def fit_blend(
    members: Mapping[str, Method], scores: Mapping[str, np.ndarray], dataset: Dataset, validation: Dataset
) -> Blend:
    """On the real validation texts. `scores` start with the rows of `validation`."""
    real = np.flatnonzero(validation.kinds == Kind.REAL)
    # The root, so that a few heavy corrections do not decide the weights by themselves.
    roots = np.sqrt(validation.weights[real])
    importance = len(real) * roots / roots.sum()
    held_out = {name: scores[name][real] for name in members}
    return Blend.fit(_priors(members, dataset), held_out, validation.targets[real], importance, dataset.log_prior)


def _priors(members: Mapping[str, Method], dataset: Dataset) -> dict[str, float]:
    invented = dataset.invented_share

    def between(real: float, starter: float) -> float:
        return (1 - invented) * real + invented * starter

    shares = {name: between(SHARES.get(name, 1), STARTER_SHARES.get(name, 1)) for name in members}
    return {
        name: method.SCORE_SCALE * between(1, STARTER_SCALES.get(name, 1)) * shares[name] / sum(shares.values())
        for name, method in members.items()
    }

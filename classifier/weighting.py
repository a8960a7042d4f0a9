"""Which blends a model has, and what each member weighs in them before any real text has been seen."""

from collections.abc import Mapping

import numpy as np

from classifier.blending import Blend
from classifier.data import BLEND, GENERAL, NO_NETWORKS, QUICK, STUDENTS, Kind
from classifier.models.base import Dataset, Method

# The served blend's members, and their shares when they have learned from real texts.
SHARES = {"linear": 0.35, "encoder": 0.35, "likeness": 0.05, "lstm": 0.125, "mfmi": 0.125}
# When they have learned from invented ones: their shares, and by how much to scale each one's logits, for honest
# percentages. Both were chosen on real writing (benchmarks/starter.py) and held-out examples. Likeness is best
# at subjects, but poor at someone's case, whose area depends on who was harmed. So the two have their own.
STARTER_SHARES = {"linear": 0.67, "encoder": 0.01, "likeness": 0.14, "lstm": 0.09, "mfmi": 0.09}
GENERAL_SHARES = {"linear": 0.32, "likeness": 0.68}
STARTER_SCALES = {"linear": 0.8, "encoder": 0.6, "likeness": 1.05, "lstm": 1.2, "mfmi": 1.2}


def blend_members(methods: Mapping[str, Method], dataset: Dataset) -> dict[str, dict[str, Method]]:
    """The members of each blend, by its name."""
    parts = {
        QUICK: {name: method for name, method in methods.items() if not method.NEEDS_ENCODER},
        NO_NETWORKS: {name: method for name, method in methods.items() if name not in STUDENTS},
    }
    if dataset.invented_share > 0.5:  # the others then miss too much that the encoder would find
        del parts[QUICK]
        if Kind.INVENTED in dataset.kinds:
            parts[GENERAL] = {name: method for name, method in methods.items() if name in GENERAL_SHARES}
    return {
        BLEND: dict(methods),
        **{name: members for name, members in parts.items() if 1 < len(members) < len(methods)},
        **{name: {name: method} for name, method in methods.items()},
    }


def fit_blend(
    name: str,
    members: Mapping[str, Method],
    scores: Mapping[str, np.ndarray],
    dataset: Dataset,
    validation: Dataset,
) -> Blend:
    """On the real validation texts. `scores` start with the rows of `validation`."""
    real = np.flatnonzero(validation.kinds == Kind.REAL)
    # The root, so that a few heavy corrections do not decide the weights by themselves.
    roots = np.sqrt(validation.weights[real])
    importance = len(real) * roots / roots.sum()
    held_out = {member: scores[member][real] for member in members}
    priors = _priors(members, dataset, GENERAL_SHARES if name == GENERAL else STARTER_SHARES)
    return Blend.fit(priors, held_out, validation.targets[real], importance, dataset.log_prior)


def _priors(
    members: Mapping[str, Method], dataset: Dataset, starter_shares: Mapping[str, float]
) -> dict[str, float]:
    invented = dataset.invented_share

    def between(real: float, starter: float) -> float:
        return (1 - invented) * real + invented * starter

    shares = {name: between(SHARES.get(name, 1), starter_shares.get(name, 1)) for name in members}
    return {
        name: method.SCORE_SCALE * between(1, STARTER_SCALES.get(name, 1)) * shares[name] / sum(shares.values())
        for name, method in members.items()
    }

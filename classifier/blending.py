"""Blending and calibrating in one step: a softmax over the members' weighted scores and the labels' prior.

A member's weight may rise or fall with how common a label is: networks know the common ones best.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import softmax

USUAL_PRIOR = 0.5
# How many validation texts it takes to pull a weight far from its usual value.
STIFFNESS = 1.0
# A weight's tilt towards common labels is held this much closer than its level.
TILT = 0.2
# The fitted weights neglect rare labels. Leaning towards them trades little accuracy for much macro F1.
RARE_LABEL_LEAN = 0.2


@dataclass(frozen=True)
class Blend:
    """Each list has a number for every label."""

    weights: dict[str, list[float]]
    bias: list[float]

    @classmethod
    def fit(
        cls,
        usual: Mapping[str, float],
        scores: Mapping[str, np.ndarray],
        targets: np.ndarray,
        importance: np.ndarray,
        log_prior: np.ndarray,
    ) -> Self:
        """What best predicts the held-out targets. With few of those, the weights stay near the `usual` ones."""
        scaled = np.stack([weight * _centred(scores[name]) for name, weight in usual.items()])
        commonness, truth = _centred(log_prior), np.eye(len(log_prior))[targets]

        def unpack(changes: np.ndarray) -> tuple[np.ndarray, float]:
            """The factors on the usual weights (members, labels), and the prior's weight."""
            levels, tilts = changes[:-1].reshape(2, -1, 1)
            return np.exp(levels + TILT * tilts * commonness), USUAL_PRIOR + changes[-1]

        def loss(changes: np.ndarray) -> tuple[float, np.ndarray]:
            factors, prior = unpack(changes)
            guess = softmax(np.einsum("mtl,ml->tl", scaled, factors) + prior * log_prior, axis=1)
            # Brier's score, because the log loss lets a few mislabelled texts decide the weights.
            brier = importance @ ((guess - truth) ** 2).sum(axis=1)
            pulls = 2 * importance[:, None] * guess * (guess - truth)
            errors = pulls - guess * pulls.sum(axis=1, keepdims=True)  # the slope along each logit
            by_label = np.einsum("mtl,tl->ml", scaled, errors) * factors
            slope = [*by_label.sum(axis=1), *(TILT * by_label @ commonness), errors.sum(axis=0) @ log_prior]
            return brier + STIFFNESS * changes @ changes, slope + 2 * STIFFNESS * changes

        count = 2 * len(usual) + 1
        factors, prior = unpack(minimize(loss, np.zeros(count), jac=True, bounds=[(-3, 3)] * count).x)
        bias = (prior - RARE_LABEL_LEAN) * log_prior
        sharpness = _sharpness(np.einsum("mtl,ml->tl", scaled, factors) + bias, targets, importance)
        weights = {
            name: (sharpness * usual[name] * row).tolist() for name, row in zip(usual, factors, strict=True)
        }
        return cls(weights, (sharpness * bias).tolist())

    def logits(self, scores: Mapping[str, Any], convert: Callable[[list[float]], Any] = np.array) -> Any:
        """Of arrays or, given `torch.tensor`, of tensors."""
        return sum(convert(row) * _centred(scores[name]) for name, row in self.weights.items()) + convert(
            self.bias
        )

    def probabilities(self, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        return softmax(self.logits(scores), axis=1)

    def shares(self, scores: Mapping[str, np.ndarray]) -> dict[str, float]:
        """How much say each member has on those texts, out of 1."""
        says = {name: float(np.std(row * _centred(scores[name]))) + 1e-9 for name, row in self.weights.items()}
        return {name: say / sum(says.values()) for name, say in says.items()}


def _centred(scores: Any) -> Any:
    return scores - scores.mean(-1)[..., None]


def _sharpness(logits: np.ndarray, targets: np.ndarray, importance: np.ndarray) -> float:
    """The factor on the logits that makes the first suggestion's probability match how often it is right."""
    correct = logits.argmax(axis=1) == targets

    def loss(change: float) -> float:
        confidence = softmax(np.exp(change) * logits, axis=1).max(axis=1)
        return importance @ (confidence - correct) ** 2 + STIFFNESS * change**2

    return float(np.exp(minimize_scalar(loss, bounds=(-1, 1)).x))

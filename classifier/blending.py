"""Blending and calibrating in one step: a softmax over the members' weighted scores and the labels' prior.

A member's weight may rise or fall with how common a label is: networks know the common ones best.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

USUAL_PRIOR = 0.5
# How many validation texts it takes to pull a weight far from its usual value.
STIFFNESS = 1.0
# A weight's tilt towards common labels is held this much closer than its level.
TILT = 0.2
# The fitted weights neglect rare labels. Leaning towards them trades little accuracy for much macro F1.
RARE_LABEL_LEAN = 0.2
USUAL_DOUBT, DOUBT_TEMPERATURE = 0.03, 4


@dataclass(frozen=True)
class Blend:
    """Each list has a number for every label."""

    weights: dict[str, list[float]]
    bias: list[float]
    doubt: float  # the share of texts whose label is a surprise, however clear they look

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
        sharpness, doubt = _calibrate(np.einsum("mtl,ml->tl", scaled, factors) + bias, targets, importance)
        weights = {
            name: (sharpness * usual[name] * row).tolist() for name, row in zip(usual, factors, strict=True)
        }
        return cls(weights, (sharpness * bias).tolist(), doubt)

    def logits(self, scores: Mapping[str, Any], convert: Callable[[list[float]], Any] = np.array) -> Any:
        """Of arrays or, given `torch.tensor`, of tensors."""
        return sum(convert(row) * _centred(scores[name]) for name, row in self.weights.items()) + convert(
            self.bias
        )

    def probabilities(self, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        return _soften(self.logits(scores), self.doubt)

    def shares(self, scores: Mapping[str, np.ndarray]) -> dict[str, float]:
        """How much say each member has on those texts, out of 1."""
        says = {name: float(np.std(row * _centred(scores[name]))) + 1e-9 for name, row in self.weights.items()}
        return {name: say / sum(says.values()) for name, say in says.items()}


def _centred(scores: Any) -> Any:
    return scores - scores.mean(-1)[..., None]


def _soften(logits: np.ndarray, doubt: float) -> np.ndarray:
    """A softmax mixed with a flatter one, which keeps the order of the labels."""
    return (1 - doubt) * softmax(logits, axis=1) + doubt * softmax(logits / DOUBT_TEMPERATURE, axis=1)


def _calibrate(logits: np.ndarray, targets: np.ndarray, importance: np.ndarray) -> tuple[float, float]:
    """The factor on the logits, and the doubt, by which a first suggestion is right as often as it claims."""
    correct, usual = logits.argmax(axis=1) == targets, np.array([1.0, USUAL_DOUBT])

    def loss(values: np.ndarray) -> float:
        confidence = _soften(values[0] * logits, values[1]).max(axis=1)
        return importance @ (confidence - correct) ** 2 + STIFFNESS * np.sum((values - usual) ** 2)

    sharpness, doubt = minimize(loss, usual, bounds=[(0.3, 3), (0, 0.4)]).x
    return float(sharpness), float(doubt)

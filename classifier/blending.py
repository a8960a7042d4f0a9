"""Blending and calibrating in one step: a softmax over the members' weighted scores and the labels' log prior.

A member's weight may rise or fall with how common a label is: networks know the common ones best.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import softmax
from torch import Tensor

PRIOR_WEIGHT = 0.5  # of the log prior, before fitting
L2 = 1.0  # pulls each parameter towards its starting value, which decides when validation texts are few
SLOPE_SCALE = 0.2  # regularises a weight's slope over label frequency more than its level
# The fitted weights neglect rare labels. This logit adjustment trades little accuracy for much macro F1.
RARE_LABEL_BOOST = 0.2
SMOOTHING, SMOOTHING_TEMPERATURE = 0.03, 4


@dataclass(frozen=True)
class Blend:
    """Each list has a number for every label."""

    weights: dict[str, list[float]]
    bias: list[float]
    smoothing: float  # the share of a flatter softmax in the probabilities, which allows for label noise

    @classmethod
    def fit(
        cls,
        initial: Mapping[str, float],
        scores: Mapping[str, np.ndarray],
        targets: np.ndarray,
        importance: np.ndarray,
        log_prior: np.ndarray,
    ) -> Self:
        """What best predicts the held-out targets. With few of those, the weights stay near the `initial` ones."""
        centred = torch.tensor(np.stack([_centred(scores[name]) for name in initial])).double()
        start, prior = torch.tensor(list(initial.values()))[:, None], torch.tensor(log_prior)
        truth = torch.eye(len(log_prior))[targets]

        def unpack(changes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            """Weights (members, labels), bias (labels) and logits (texts, labels)."""
            levels, slopes = changes[:-1].view(2, -1, 1)
            weights = start * (levels + SLOPE_SCALE * slopes * _centred(prior)).exp()
            bias = (PRIOR_WEIGHT + changes[-1]) * prior
            return weights, bias, torch.einsum("mtl,ml->tl", centred, weights) + bias

        def loss(changes: Tensor) -> Tensor:
            # The Brier score, because the log loss lets a few mislabelled texts decide the weights.
            errors = (unpack(changes)[2].softmax(dim=1) - truth).square().sum(dim=1)
            return (errors * torch.tensor(importance)).sum() + L2 * changes.square().sum()

        weights, bias, logits = (each.numpy() for each in unpack(_minimise(loss, 2 * len(initial) + 1)))
        boost = -RARE_LABEL_BOOST * log_prior
        scale, smoothing = _calibrate(logits + boost, targets, importance)
        return cls(
            dict(zip(initial, (scale * weights).tolist(), strict=True)),
            (scale * (bias + boost)).tolist(),
            smoothing,
        )

    def logits(self, scores: Mapping[str, Any], convert: Callable[[list[float]], Any] = np.array) -> Any:
        """Of arrays or, given `torch.tensor`, of tensors."""
        weighted = sum(convert(row) * _centred(scores[name]) for name, row in self.weights.items())
        return weighted + convert(self.bias)

    def probabilities(self, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        return self.softmax(self.logits(scores))

    def softmax(self, logits: np.ndarray) -> np.ndarray:
        return _smoothed_softmax(logits, self.smoothing)

    def shares(self, scores: Mapping[str, np.ndarray]) -> dict[str, float]:
        """Each member's share of the logits' spread on those texts."""
        spreads = {name: float(np.std(row * _centred(scores[name]))) + 1e-9 for name, row in self.weights.items()}
        return {name: spread / sum(spreads.values()) for name, spread in spreads.items()}


def _centred(scores: Any) -> Any:
    return scores - scores.mean(-1)[..., None]


def _minimise(loss: Callable[[Tensor], Tensor], size: int) -> Tensor:
    def value_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = torch.autograd.functional.vjp(loss, torch.tensor(point))
        return value.item(), gradient.numpy()

    return torch.tensor(minimize(value_and_gradient, np.zeros(size), jac=True, bounds=[(-3, 3)] * size).x)


def _smoothed_softmax(logits: np.ndarray, smoothing: float) -> np.ndarray:
    """A softmax mixed with a flatter one, which keeps the order of the labels."""
    return (1 - smoothing) * softmax(logits, -1) + smoothing * softmax(logits / SMOOTHING_TEMPERATURE, -1)


def _calibrate(logits: np.ndarray, targets: np.ndarray, importance: np.ndarray) -> tuple[float, float]:
    """Temperature scaling: the scale and smoothing at which a first suggestion is right as often as it claims."""
    correct, initial = logits.argmax(axis=1) == targets, np.array([1.0, SMOOTHING])

    def loss(values: np.ndarray) -> float:
        confidence = _smoothed_softmax(values[0] * logits, values[1]).max(axis=1)
        return importance @ (confidence - correct) ** 2 + L2 * np.sum((values - initial) ** 2)

    scale, smoothing = minimize(loss, initial, bounds=[(0.3, 3), (0, 0.4)]).x
    return float(scale), float(smoothing)

"""Blending and calibrating in one step: a softmax over the members' weighted scores and the labels' prior."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

USUAL_PRIOR = 0.3
# How many validation texts it takes to pull a weight far from its usual value.
STIFFNESS = 2.0
# No member drops out, however badly it did.
LEAST_SHARE = 0.1
# The likeliest weights neglect rare labels. Leaning towards them trades little accuracy for much macro F1.
RARE_LABEL_LEAN = 0.2


@dataclass(frozen=True)
class Blend:
    weights: dict[str, float]
    bias: list[float]

    @classmethod
    def fit(
        cls,
        usual: Mapping[str, float],
        scores: Mapping[str, np.ndarray],
        targets: np.ndarray,
        weights: np.ndarray,
        log_prior: np.ndarray,
    ) -> Self:
        """The weights that best predict held-out targets. With few of those, they stay near the `usual` ones."""
        terms = [*(scores[name] for name in usual), np.broadcast_to(log_prior, (len(targets), len(log_prior)))]
        start = np.array([*usual.values(), USUAL_PRIOR])
        scaled = np.stack(terms, axis=2) * start  # (texts, labels, terms)
        truth = np.eye(len(log_prior))[targets]

        def loss(ratios: np.ndarray) -> tuple[float, np.ndarray]:
            logs = log_softmax(scaled @ ratios, axis=1)
            slope = np.einsum("t,tl,tlm->m", weights, np.exp(logs) - truth, scaled)
            pull = ratios - 1
            return STIFFNESS * pull @ pull - weights @ (logs * truth).sum(axis=1), slope + 2 * STIFFNESS * pull

        bounds = [*[(LEAST_SHARE, None)] * len(usual), (None, None)]
        *fitted, prior = minimize(loss, np.ones(len(start)), jac=True, bounds=bounds).x * start
        bias = (prior - RARE_LABEL_LEAN) * log_prior
        return cls(dict(zip(usual, map(float, fitted), strict=True)), bias.tolist())

    def weigh(self, scores: Mapping[str, Any]) -> Any:
        """The weighted sum, of arrays or of tensors, before the bias."""
        return sum(weight * scores[name] for name, weight in self.weights.items())

    def probabilities(self, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        return softmax(self.weigh(scores) + np.array(self.bias), axis=1)

"""Keywords: Captum's integrated gradients through every member of the served blend.

The input is each word's presence, from 0 (deleted) to 1 (as written).
One batched call explains all the suggestions.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import torch
from captum.attr import IntegratedGradients

from classifier.blending import Blend
from classifier.data import Keyword
from classifier.models.base import Method
from classifier.text.tokens import Document, stop_words

STEPS = 3
KEYWORDS = 8
# A word is shown if it has this share of the heaviest one's weight. "De" and "no" need far more.
MIN_SHARE, MIN_STOP_WORD_SHARE = 0.1, 0.7


def keywords(
    document: Document,
    language: str,
    blend: Blend,
    methods: Mapping[str, Method],
    labels: Sequence[int],
    neutral: Collection[str],
) -> list[tuple[Keyword, ...]]:
    """For each of the labels, the words that most raise its odds, apart from the neutral ones."""
    members = {name: methods[name].score_function(document) for name in blend.weights}

    def log_odds(presence: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
        logits = blend.logits({name: member(presence) for name, member in members.items()}, torch.tensor)
        return (logits * wanted).sum(dim=1) - logits.masked_fill(wanted, -torch.inf).logsumexp(dim=1)

    wanted = torch.eye(len(blend.bias), dtype=torch.bool)[list(labels)]
    presence = torch.ones(len(labels), len(document.words))
    evidence = IntegratedGradients(log_odds).attribute(presence, additional_forward_args=wanted, n_steps=STEPS)
    is_reason = [word not in neutral for word in document.words]
    return [_heaviest(document, language, row * is_reason) for row in evidence.detach().numpy().clip(min=0)]


def _heaviest(document: Document, language: str, evidence: np.ndarray) -> tuple[Keyword, ...]:
    thresholds = np.array(
        [MIN_STOP_WORD_SHARE if word in stop_words(language) else MIN_SHARE for word in document.words]
    )
    shown = np.flatnonzero(evidence > thresholds * evidence.max())
    return tuple(
        Keyword(document.starts[word], document.ends[word], round(float(evidence[word] / evidence.sum()), 4))
        for word in shown[np.argsort(-evidence[shown], kind="stable")][:KEYWORDS]
    )

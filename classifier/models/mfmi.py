"""Zhang et al.'s MFMI: multi-grained features, and a loss built on mutual information.

Numbers in brackets are the paper's equations. docs/models.md lists the choices that it leaves open.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from classifier.models.base import Dataset
from classifier.models.network import Architecture, Network, convolve, max_pool
from classifier.progress import Step

NOT_APPLICABLE = -1
ATTRIBUTE_HIDDEN = 64


class Capsules(nn.Module):
    """Dynamic routing to one capsule a label.

    The inputs share each label's matrix, so their votes (inputs × labels × size) need never be written out.
    """

    def __init__(self, width: int, labels: int, size: int, routings: int) -> None:
        super().__init__()
        self.matrices = nn.Parameter(torch.randn(labels, width, size) / width**0.5)
        self.routings = routings

    def forward(self, inputs: Tensor) -> Tensor:
        """(texts, inputs, width) to (texts, labels, size)"""
        agreement = inputs.new_zeros(len(inputs), len(self.matrices), inputs.shape[1])
        for routing in range(1, self.routings + 1):
            outputs = squash(torch.einsum("tlw,lws->tls", agreement.softmax(dim=1) @ inputs, self.matrices))
            if routing < self.routings:
                agreement = agreement + torch.einsum("tls,lws->tlw", outputs, self.matrices) @ inputs.mT
        return outputs


def squash(vectors: Tensor) -> Tensor:
    squared = vectors.square().sum(dim=-1, keepdim=True)
    return vectors * ((squared + 1e-8).sqrt() / (1 + squared))


class MultiGrained(Architecture):
    answers: Tensor  # (labels, attributes): 1, 0 or NOT_APPLICABLE

    def __init__(self, width: int, answers: np.ndarray, options: Mapping[str, Any]) -> None:
        super().__init__()
        self.options = options
        self.register_buffer("answers", torch.tensor(answers), persistent=False)
        (labels, attributes), channels, fine = answers.shape, options["channels"], options["fine_channels"]
        self.coarse = nn.ModuleList(nn.Conv1d(width, channels, size) for size in options["kernels"])
        # A row of the bilinear matrix is one input capsule, as wide as a kernel's pooled features.
        pair = zip((fine, channels), options["fine_kernels"], strict=True) if fine else ()
        self.fine = nn.ModuleList(nn.Conv1d(width, count, size) for count, size in pair)
        self.capsules = Capsules(channels, labels, options["capsule_size"], options["routings"])
        joined = channels * len(self.coarse)
        self.attention = nn.Sequential(nn.Linear(joined, 64), nn.Tanh(), nn.Linear(64, attributes, bias=False))
        self.attribute_hidden = nn.Sequential(nn.Linear(joined, ATTRIBUTE_HIDDEN), nn.ReLU())
        self.attribute_output = nn.Linear(ATTRIBUTE_HIDDEN, attributes)
        self.output = nn.Sequential(
            nn.Dropout(options["dropout"]),
            nn.Linear(fine * channels + labels * options["capsule_size"] + joined, options["hidden"]),
            nn.ReLU(),
            nn.Linear(options["hidden"], labels),
        )

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        return self.read(vectors, mask)[0]

    def read(self, vectors: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The labels' scores, and the attributes' features (texts, attributes, kernels × channels)."""
        coarse = torch.cat([convolve(each, vectors) for each in self.coarse], dim=2).relu()  # (2)  # type: ignore[arg-type]
        pooled = max_pool(coarse, mask).unflatten(1, (len(self.coarse), -1))
        fine = self.bilinear(vectors, mask) if self.fine else pooled[:, :0]
        capsules = self.capsules(torch.cat([pooled, fine], dim=1))  # (7)
        attention = self.attention(coarse).masked_fill(~mask[..., None], -1e4).softmax(dim=1)  # (8)
        attributes = attention.mT @ coarse  # (9)
        features = torch.cat([fine.flatten(1), capsules.flatten(1), attributes.mean(dim=1)], dim=1)
        return self.output(features), attributes  # (10, 11)

    def bilinear(self, vectors: Tensor, mask: Tensor) -> Tensor:
        first, second = (convolve(each, vectors).relu() for each in self.fine)  # type: ignore[arg-type]
        products = (first * mask[..., None]).mT @ second  # (3, 4)
        roots = products / (products.abs() + 1e-2).sqrt()  # (6), with a finite slope at zero
        return functional.normalize(roots.flatten(1)).view_as(roots)

    def losses(self, vectors: Tensor, mask: Tensor, targets: Tensor, log_prior: Tensor) -> Tensor:
        scores, attributes = self.read(vectors, mask)
        if self.options["mutual_information"]:
            scores = scores + log_prior  # (16)
        # (17) An MLP with an output for each attribute. A sigmoid is the softmax of its two answers.
        guesses = self.attribute_output(self.attribute_hidden(attributes)).diagonal(dim1=1, dim2=2)
        yes, no = (targets @ (self.answers == answer).float() for answer in (1, 0))
        mistakes = yes * functional.softplus(-guesses) + no * functional.softplus(guesses)  # (18)
        main = functional.cross_entropy(scores, targets, reduction="none")
        return main + self.options["gamma"] * mistakes.sum(dim=1)  # (19)


class MFMI(Network):
    DEFAULTS = {
        **Network.DEFAULTS,
        "kernels": [1, 2, 4],
        "channels": 96,
        "fine_kernels": [3, 1],
        "fine_channels": 24,  # 0 leaves the fine-grained features out
        "capsule_size": 8,
        "routings": 3,
        "hidden": 256,
        "gamma": 0.1,
        "mutual_information": True,
        "learning_rate": 2e-3,
    }
    PAPER = {
        "kernels": [2, 4, 8, 16],
        "channels": 64,
        "fine_kernels": [8, 12],
        "fine_channels": 64,
        "capsule_size": 32,
        "learning_rate": 1e-3,
        "weight_decay": 0.0,
        "word_dropout": 0.0,
        "max_words": 500,
    }
    SEARCH = {**Network.SEARCH, "channels": [64, 96, 128], "gamma": [0.03, 0.1, 0.3]}

    def fit(self, dataset: Dataset, step: Step, validation: Dataset | None = None) -> None:
        rows = [dataset.attributes.get(label, {}) for label in dataset.labels]
        # With no table there is still one attention head, taught by the labels alone.
        names = sorted({name for row in rows for name in row}) or [""]
        codes = {True: 1, False: 0, None: NOT_APPLICABLE}
        self.state = {"answers": np.array([[codes[row.get(name)] for name in names] for row in rows])}
        super().fit(dataset, step, validation)

    def architecture(self, width: int, labels: int) -> Architecture:
        return MultiGrained(width, self.state["answers"], self.options)

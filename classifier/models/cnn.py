"""Noguti et al.'s "CNN+Max": one convolution over an embedding layer, then max pooling."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor, nn

from classifier.models.network import Architecture, Network, convolve, max_pool


class Convolutional(Architecture):
    def __init__(self, width: int, labels: int, options: Mapping[str, Any]) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(width, options["channels"], options["kernel"])
        self.output = nn.Sequential(
            nn.ReLU(), nn.Dropout(options["dropout"]), nn.Linear(options["channels"], labels)
        )

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        return self.output(max_pool(convolve(self.convolution, vectors), mask))


class CNN(Network):
    DEFAULTS = {**Network.DEFAULTS, "channels": 256, "kernel": 3, "learning_rate": 2e-3}
    PAPER = {"tune_vectors": False, "max_words": 300, "word_dropout": 0.0}
    SEARCH = {**Network.SEARCH, "channels": [128, 256, 512], "kernel": [1, 2, 3, 4, 5]}

    def architecture(self, width: int, labels: int) -> Architecture:
        return Convolutional(width, labels, self.options)

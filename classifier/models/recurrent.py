"""Noguti et al.'s recurrent networks over an embedding layer: their best model, the LSTM, and the GRU."""

from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from classifier.models.network import Architecture, Network, max_pool


class Recurrent(Architecture):
    def __init__(self, cell: type[nn.LSTM | nn.GRU], width: int, labels: int, options: Mapping[str, Any]) -> None:
        super().__init__()
        self.pooling = options["pooling"]
        self.cell = cell(width, options["hidden"], batch_first=True)
        self.output = nn.Sequential(nn.Dropout(options["dropout"]), nn.Linear(options["hidden"], labels))

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        states = self.cell(vectors)[0]  # (texts, words, hidden)
        if self.pooling == "last":
            return self.output(states[torch.arange(len(states)), mask.sum(dim=1) - 1])
        return self.output(max_pool(states, mask))


class LSTM(Network):
    CELL: ClassVar[type[nn.LSTM | nn.GRU]] = nn.LSTM
    DEFAULTS = {**Network.DEFAULTS, "hidden": 192, "pooling": "max", "learning_rate": 8e-3}
    PAPER = {"tune_vectors": False, "max_words": 300, "word_dropout": 0.0, "hidden": 128}
    SEARCH = {**Network.SEARCH, "hidden": [64, 128, 192, 256], "pooling": ["max", "last"]}

    def architecture(self, width: int, labels: int) -> Architecture:
        return Recurrent(self.CELL, width, labels, self.options)


class GRU(LSTM):
    CELL = nn.GRU

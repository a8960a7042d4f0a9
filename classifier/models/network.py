"""What the neural methods share: the embedding layer, batching and the training loop."""

import math
import time
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from classifier.models.base import Dataset, Method, ScoreFunction, State
from classifier.progress import Step
from classifier.text.tokens import Document

PADDING, UNKNOWN = 0, 1
PREDICTION_BATCH = 64
# Batches are drawn from pools of this many, sorted by length, so that little of them is padding.
POOL = 20


class Architecture(nn.Module):
    """Word vectors (texts, words, width) and a mask of real words (texts, words) in; label scores out.

    Padding is zeros, and a text's scores must not depend on how much of it there is.
    """

    def losses(self, vectors: Tensor, mask: Tensor, targets: Tensor, log_prior: Tensor) -> Tensor:
        """One for each text. `targets` are probabilities: (texts, labels)."""
        return functional.cross_entropy(self(vectors, mask), targets, reduction="none")


def max_pool(features: Tensor, mask: Tensor) -> Tensor:
    """(texts, words, channels) to (texts, channels)"""
    return features.masked_fill(~mask[..., None], -1e4).max(dim=1).values


def convolve(convolution: nn.Conv1d, vectors: Tensor) -> Tensor:
    """(texts, words, width) to (texts, words, channels), zero-padded at both ends."""
    size = convolution.kernel_size[0]
    return convolution(functional.pad(vectors.transpose(1, 2), ((size - 1) // 2, size // 2))).transpose(1, 2)


class Network(Method):
    DEFAULTS = {
        "epochs": 8,
        "batch": 32,
        "learning_rate": 4e-3,
        "weight_decay": 0.05,
        "dropout": 0.3,
        "word_dropout": 0.15,
        "tune_vectors": False,
        "max_words": 300,
    }
    SEARCH = {"learning_rate": [1e-3, 2e-3, 4e-3, 8e-3], "dropout": [0.1, 0.3, 0.5], "batch": [32, 64]}

    @property
    def needs_vectors(self) -> bool:
        return True

    @abstractmethod
    def architecture(self, width: int, labels: int) -> Architecture: ...

    def fit(self, dataset: Dataset, step: Step, validation: Dataset | None = None) -> None:
        assert dataset.vectors is not None
        torch.manual_seed(dataset.seed)
        self.state |= {"words": dataset.vectors.words, "labels": len(dataset.labels)}
        self._build(torch.from_numpy(np.pad(dataset.vectors.table, ((UNKNOWN + 1, 0), (0, 0)))))
        self._train(dataset, step, validation, self._epochs(dataset), self.options["learning_rate"])

    def refit(self, dataset: Dataset, step: Step) -> None:
        """A few more epochs cost a fraction of starting again."""
        self._train(dataset, step, None, math.ceil(self._epochs(dataset) / 4), self.options["learning_rate"] / 2)

    def restore(self, state: State) -> None:
        self.state = state
        self._build(torch.from_numpy(state["embedding.weight"]))
        # Layers that only the training loss uses may be missing.
        stored = {name: torch.from_numpy(state[name]) for name in self.layers.state_dict().keys() & state.keys()}
        self.layers.load_state_dict(stored, strict=False)
        self._freeze()

    def scores(self, documents: Sequence[Document]) -> np.ndarray:
        texts = [self._read(document)[0] for document in documents]
        scores = np.empty((len(texts), self.state["labels"]), np.float32)
        order = np.argsort([len(ids) for ids in texts])
        with torch.no_grad():
            for rows in np.array_split(order, math.ceil(len(order) / PREDICTION_BATCH)):
                ids = self._pad([texts[row] for row in rows])
                scores[rows] = self.layers["body"](self.layers["embedding"](ids), ids != PADDING).cpu().numpy()
        return scores

    def score_function(self, document: Document) -> ScoreFunction:
        ids, positions = self._read(document)
        vectors = self.layers["embedding"](ids)

        def scores(presence: Tensor) -> Tensor:
            mask = torch.ones(len(presence), len(ids), dtype=torch.bool)
            return self.layers["body"](presence[:, positions, None] * vectors, mask)

        return scores

    def _epochs(self, dataset: Dataset) -> int:
        """Half as many on invented texts, from which a network learns little that carries over."""
        return math.ceil(self.options["epochs"] * (1 - dataset.invented_share / 2))

    def _build(self, table: Tensor) -> None:
        self.index = {word: number for number, word in enumerate(self.state["words"], start=UNKNOWN + 1)}
        embedding = nn.Embedding.from_pretrained(table, padding_idx=PADDING)
        body = self.architecture(table.shape[1], self.state["labels"])
        self.layers: Any = nn.ModuleDict({"embedding": embedding, "body": body})

    def _freeze(self) -> None:
        self.layers.cpu().eval().requires_grad_(False)
        self.state |= {name: tensor.numpy() for name, tensor in self.layers.state_dict().items()}

    def _read(self, document: Document) -> tuple[Tensor, list[int]]:
        """The ids and positions of the words that are read: a long text's beginning and its ending."""
        count, most = len(document.words), self.options["max_words"]
        positions = (
            [*range(count)] if count <= most else [*range(most - most // 3), *range(count - most // 3, count)]
        )
        return torch.tensor(
            [self.index.get(document.words[i], UNKNOWN) for i in positions] or [UNKNOWN]
        ), positions

    def _pad(self, texts: list[Tensor]) -> Tensor:
        ids = nn.utils.rnn.pad_sequence(texts, batch_first=True)
        # Few distinct shapes, because the CPU kernels are compiled and cached for each.
        return functional.pad(ids, (0, -ids.shape[1] % 8)).to(self.layers["embedding"].weight.device)

    def _train(self, dataset: Dataset, step: Step, validation: Dataset | None, epochs: int, rate: float) -> None:
        options, device = self.options, "cuda" if torch.cuda.is_available() else "cpu"
        layers = self.layers.to(device).requires_grad_(True)
        layers["embedding"].requires_grad_(options["tune_vectors"])
        texts = [self._read(document)[0] for document in dataset.documents]
        lengths = torch.tensor([len(ids) for ids in texts])
        one_hot = np.eye(len(dataset.labels))[dataset.targets]
        wanted = one_hot if dataset.soft_targets is None else dataset.soft_targets
        targets = torch.tensor(wanted, dtype=torch.float32, device=device)
        log_prior = torch.tensor(dataset.log_prior, device=device)
        weights = torch.tensor(dataset.weights / dataset.weights.mean(), dtype=torch.float32, device=device)
        parameters = [parameter for parameter in layers.parameters() if parameter.requires_grad]
        optimiser = torch.optim.AdamW(parameters, rate, weight_decay=options["weight_decay"], fused=True)
        done, steps = 0, epochs * math.ceil(len(texts) / options["batch"])
        for _ in range(epochs):
            began, total = time.perf_counter(), 0.0
            layers.train()
            for rows in _batches(lengths, options["batch"]):
                step(done / steps)
                done += 1
                # A short warm-up, then down in a straight line.
                optimiser.param_groups[0]["lr"] = rate * min(10 * done / steps, 1 - (done - 1) / steps)
                ids = self._pad([texts[row] for row in rows])
                kept = torch.rand(ids.shape, device=device) >= options["word_dropout"]
                vectors = layers["embedding"](ids) * kept[..., None]
                loss = layers["body"].losses(vectors, ids != PADDING, targets[rows], log_prior) @ weights[rows]
                optimiser.zero_grad()
                (loss / options["batch"]).backward()
                nn.utils.clip_grad_norm_(parameters, 2.0)
                optimiser.step()
                total += loss.item()
            layers.eval()
            seconds, accuracy = time.perf_counter() - began, None
            if validation is not None:
                accuracy = float(np.mean(self.scores(validation.documents).argmax(axis=1) == validation.targets))
            point = {"loss": total / len(texts), "accuracy": accuracy, "seconds": seconds}
            self.curve.append({"epoch": len(self.curve) + 1, **point})
        optimiser.zero_grad()
        self._freeze()


def _batches(lengths: Tensor, size: int) -> Iterator[list[int]]:
    pools = torch.randperm(len(lengths)).split(size * POOL)
    batches = [batch for pool in pools for batch in pool[lengths[pool].argsort(stable=True)].split(size)]
    return (batches[number].tolist() for number in torch.randperm(len(batches)))

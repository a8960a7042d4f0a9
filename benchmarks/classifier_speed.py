"""A saved model's speed and memory, beside the stock keyword recipe in the same run.

python -m benchmarks.classifier_speed MODEL_DIR TEXTS.jsonl
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import torch
from captum.attr import LayerIntegratedGradients
from torch import nn

from classifier.files import read_rows
from classifier.model import Classifier

WORDS, ROUNDS = 60, 11


class Stock(nn.Module):
    """An LSTM as a tutorial would explain it: one call of 50 steps for each area."""

    def __init__(self, width: int, hidden: int, length: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(20_000, width)
        self.lstm = nn.LSTM(width, hidden, batch_first=True)
        self.output = nn.Linear(hidden, 18)
        self.ids = nn.functional.pad(torch.randint(1, 20_000, (1, WORDS)), (length - WORDS, 0))
        self.eval()

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.output(self.lstm(self.embedding(ids))[0][:, -1])

    def explain(self) -> None:
        for area in self(self.ids)[0].topk(5).indices.tolist():
            LayerIntegratedGradients(self, self.embedding).attribute(self.ids, target=area)


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("texts", type=Path)
    arguments = parser.parse_args()
    model = Classifier.load(arguments.model)
    texts = [row["text"] for row in read_rows(arguments.texts).values()]
    petitions = [" ".join(words[:WORDS]) for text in texts if len(words := text.split()) >= WORDS]
    model.predict(texts[:1], explain=True)

    for member in (None, "quick", "lstm", "mfmi"):
        rate = len(texts) / seconds(model.predict, texts, False, member)
        print(f"Bulk, {member or 'served'}: {rate:.0f} texts a second")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"Peak memory: {peak:.0f} MB")

    lstm = model.methods["lstm"]
    same_size = Stock(lstm.state["embedding.weight"].shape[1], lstm.options["hidden"], WORDS)
    papers = Stock(600, 128, 300)
    jobs = {
        "Ours, as served": lambda text: model.predict([text], True),
        "Our LSTM alone": lambda text: model.predict([text], True, "lstm"),
        "Stock, on an LSTM of our size, unpadded": lambda _: same_size.explain(),
        "Stock, on the paper's LSTM, padded to 300": lambda _: papers.explain(),
    }
    # Taking turns, so that all meet the same load on the machine.
    times = [[seconds(job, text) for job in jobs.values()] for text in petitions[:ROUNDS]]
    for name, column in zip(jobs, zip(*times, strict=True), strict=True):
        print(f"Five areas with keywords. {name}: {median(column) * 1e3:.0f} ms")


if __name__ == "__main__":
    main()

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

WORDS, ROUNDS, TEXTS_A_ROUND = 60, 3, 10


class Stock(nn.Module):
    """The paper's LSTM as a tutorial would explain it: 600 dimensions, padded to 300 tokens, 50 steps an area."""

    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(20_000, 600)
        self.lstm = nn.LSTM(600, 128, batch_first=True)
        self.output = nn.Linear(128, 18)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.output(self.lstm(self.embedding(ids))[0][:, -1])

    def explain(self) -> None:
        ids = nn.functional.pad(torch.randint(1, 20_000, (1, WORDS)), (300 - WORDS, 0))
        for area in self(ids)[0].topk(5).indices.tolist():
            LayerIntegratedGradients(self, self.embedding).attribute(ids, target=area)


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

    for member in (None, "lstm", "mfmi"):
        rate = len(texts) / seconds(model.predict, texts, False, member)
        print(f"Bulk, {member or 'blend'}: {rate:.0f} texts a second")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"Peak memory: {peak:.0f} MB")

    # Taking turns, so that both meet the same load on the machine.
    stock, stock_times, our_times = Stock().eval(), [], []
    for start in range(0, ROUNDS * TEXTS_A_ROUND, TEXTS_A_ROUND):
        stock_times.append(seconds(stock.explain))
        our_times += [seconds(model.predict, [text], True) for text in petitions[start : start + TEXTS_A_ROUND]]
    ours, theirs = median(our_times), median(stock_times)
    print(f"Five areas with keywords: {ours * 1e3:.0f} ms; stock {theirs * 1e3:.0f} ms; {theirs / ours:.0f} times")


if __name__ == "__main__":
    main()

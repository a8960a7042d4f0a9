"""`python -m classifier.matter.training` fits the bundled weights, from model-written examples.

They are naive Bayes log-count ratios. These carry over to unseen layouts better than a logistic regression's
weights, which lean on the few terms that suffice for the examples.
"""

import random
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from classifier import starter
from classifier.matter.finder import WEIGHTS
from classifier.matter.passages import BUCKETS, buckets, passages
from classifier.text.tokens import tokenize

EXAMPLES = Path(__file__).parent / "examples"
# How many times each file's lines count.
BOILERPLATE = {"bodies": 1, "chatter": 2, "forms": 1, "legal": 1, "letters": 1, "messages": 1, "proceedings": 1}
TOWNS = ("Maringá", "São José dos Campos", "Feira de Santana", "Rio Verde", "Caxias do Sul", "Nova Esperança")
FILLINGS = 4  # of a line that has a {body} or a {town}
SMOOTHING = 0.1
UNSEEN = 0.3  # the weight of a term in no example: facts have a wider vocabulary than boilerplate


def fit() -> np.ndarray:
    """Each bucket's log-odds of being in the matter."""
    boilerplate = sum(times * _counts(_filled(_lines(name))) for name, times in BOILERPLATE.items())
    boilerplate += _counts(starter.nothing_to_classify())
    # Each register has a set share, or the starter's many petitions would drown out the others.
    registers = (
        (1.0, [example.text for example in starter.petitions() + starter.harder_petitions()]),
        (0.3, [example.text for example in starter.topics()]),
        (1.0, _lines("facts")),
        (2.0, _lines("opinions")),
    )
    matter = sum(share * (counts := _counts(texts)) / counts.sum() for share, texts in registers)
    matter *= np.sum(boilerplate) / np.sum(matter)
    ratios = np.log((matter + SMOOTHING) / (boilerplate + SMOOTHING))
    return np.where(matter + boilerplate > 0, ratios, UNSEEN).astype(np.float16)


def _lines(name: str) -> list[str]:
    return (EXAMPLES / f"{name}.txt").read_text(encoding="utf-8").splitlines()


def _filled(lines: list[str]) -> list[str]:
    draw, bodies = random.Random(0), _lines("bodies")
    copies = (line for line in lines for _ in range(FILLINGS if "{" in line else 1))
    return [line.format(body=draw.choice(bodies), town=draw.choice(TOWNS)) for line in copies]


def _counts(texts: Iterable[str]) -> np.ndarray:
    """How many of the texts' passages have each bucket."""
    found = (passage for text in texts for passage in passages(text, tokenize(text, "pt")))
    return np.bincount([bucket for passage in found for bucket in buckets(passage.words)], minlength=BUCKETS)


if __name__ == "__main__":
    save_file({"weights": fit()}, WEIGHTS)

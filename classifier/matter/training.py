"""`python -m classifier.matter.training` fits the bundled weights, from model-written examples.

The terms' weights are naive Bayes log-count ratios. These carry over to unseen layouts better than a logistic
regression's, which lean on the few terms that suffice for the examples. The network learns from whole documents,
made of examples that were kept from the terms' weights, so that it sees scores as rough as those of new texts.
"""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sklearn.neural_network import MLPClassifier

from classifier import starter
from classifier.data import Spans
from classifier.matter import context, layouts
from classifier.matter.finder import WEIGHTS
from classifier.matter.passages import BUCKETS, buckets, passages, scores

EXAMPLES = Path(__file__).parent / "examples"
# How many times each file's lines count.
BOILERPLATE = {"bodies": 1, "chatter": 2, "forms": 1, "legal": 1, "letters": 1, "messages": 1, "proceedings": 1}
# Each register has a set share, or the starter's many petitions would drown out the others.
REGISTERS = {"petitions": 1.0, "topics": 0.3, "facts": 1.0, "opinions": 2.0}
TOWNS = ("Maringá", "São José dos Campos", "Feira de Santana", "Rio Verde", "Caxias do Sul", "Nova Esperança")
FILLINGS = 4  # of a line that has a {body} or a {town}
SMOOTHING = 0.1
UNSEEN = 0.3  # the weight of a term in no example: facts have a wider vocabulary than boilerplate

FOLDS = 5
DOCUMENTS = 1_600  # for each fold
BARE_SHARE, WRITTEN_SHARE = 0.25, 0.45  # of them. The rest have a layout drawn at random
PARTED_SHARE = 0.4  # of the latter
BLOCK_LINES = [2, 2, 4, 6, 6, 20]  # the most in a block of boilerplate
STYLES: list[list[str]] = [
    *[[]] * 7,
    *[["wrapped"], ["wrapped"], ["wrapped", "capitals"]],
    *[["one-line"], ["one-line"], ["spoken"], ["one-line"], ["spoken"], ["spoken"]],
]
MAX_SHIFT = 2.0  # real accounts score lower than model-written ones, so the latter lose up to this much
NOISE = 1.5  # in the scores of boilerplate
# Cutting facts is worse than leaving boilerplate in, and worst in a plain account.
MATTER_WEIGHT, BARE_WEIGHT = 1.5, 8.0
HIDDEN = 24

type Lines = Mapping[str, Sequence[str]]


def fit() -> dict[str, np.ndarray]:
    lines = _examples()
    network = _fit_network(*_passages(lines, layouts.read(EXAMPLES / "layouts.txt")))
    return {"terms": _fit_terms(lines).astype(np.float16), **network}


def _examples() -> Lines:
    def read(name: str) -> list[str]:
        return (EXAMPLES / f"{name}.txt").read_text(encoding="utf-8").splitlines()

    return {
        **{name: read(name) for name in (*BOILERPLATE, "facts", "opinions")},
        "nothing": starter.nothing_to_classify(),
        "petitions": [example.text for example in starter.petitions() + starter.harder_petitions()],
        "topics": [example.text for example in starter.topics()],
    }


def _fit_terms(lines: Lines) -> np.ndarray:
    """Each bucket's log-odds of being in the matter."""
    boilerplate = _counts(lines["nothing"])
    for name, times in BOILERPLATE.items():
        boilerplate += times * _counts(_filled(lines[name], lines["bodies"]))
    matter = sum(share * (counts := _counts(lines[name])) / counts.sum() for name, share in REGISTERS.items())
    matter *= np.sum(boilerplate) / np.sum(matter)
    ratios = np.log((matter + SMOOTHING) / (boilerplate + SMOOTHING))
    return np.where(matter + boilerplate > 0, ratios, UNSEEN).astype(np.float32)


def _filled(lines: Iterable[str], bodies: Sequence[str]) -> list[str]:
    draw = random.Random(0)
    copies = (line for line in lines for _ in range(FILLINGS if "{" in line else 1))
    return [line.format(body=draw.choice(bodies), town=draw.choice(TOWNS)) for line in copies]


def _counts(texts: Iterable[str]) -> np.ndarray:
    """How many of the texts' passages have each bucket."""
    found = (passage for text in texts for passage in passages(text))
    return np.bincount([bucket for passage in found for bucket in buckets(passage)], minlength=BUCKETS)


def _passages(lines: Lines, written: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The features of the passages of many documents, whether each is matter, and its weight."""
    draw, features, targets, weights = random.Random(0), [], [], []
    for fold in range(FOLDS):
        terms = _fit_terms({k: [line for n, line in enumerate(v) if n % FOLDS != fold] for k, v in lines.items()})
        unseen = {name: each[fold::FOLDS] for name, each in lines.items()}
        for text, spans in _documents(draw, unseen, written):
            found = passages(text)
            inside = [any(start <= (p.start + p.end) / 2 < end for start, end in spans) for p in found]
            scored = _disturbed(draw, scores(found, terms), inside)
            if min(scored) <= context.CLEARLY_BOILERPLATE:
                features.append(context.features(text, found, scored))
                targets += inside
                weight = BARE_WEIGHT if all(inside) else MATTER_WEIGHT
                weights += [
                    (weight if each else 1) * len(p.words) ** 0.5 for p, each in zip(found, inside, strict=True)
                ]
    return np.concatenate(features), np.array(targets), np.array(weights)


def _disturbed(draw: random.Random, scored: Sequence[float], inside: Sequence[bool]) -> list[float]:
    """Noise keeps the network from learning the layouts by heart."""
    shift = draw.uniform(0, MAX_SHIFT)
    return [
        score - shift if is_matter else score + draw.gauss(0, NOISE)
        for score, is_matter in zip(scored, inside, strict=True)
    ]


def _documents(draw: random.Random, lines: Lines, written: Sequence[str]) -> Iterator[tuple[str, Spans]]:
    boilerplate = [_filled(lines[name], lines["bodies"]) for name in BOILERPLATE]

    def some(pool: Sequence[str], most: int) -> str:
        return draw.choice(["\n", " "]).join(draw.choices(pool, k=draw.randint(1, most)))

    def blocks(most: int) -> list[str]:
        return [some(draw.choice(boilerplate), draw.choice(BLOCK_LINES)) for _ in range(draw.randint(0, most))]

    for _ in range(DOCUMENTS):
        register, most = draw.choice([("petitions", 1), ("petitions", 3), ("facts", 4), ("opinions", 5)])
        if (kind := draw.random()) < BARE_SHARE:
            layout = "{}"
        elif kind < BARE_SHARE + WRITTEN_SHARE:
            layout = draw.choice(written)
        else:
            # A page break or a question may part the facts.
            middle = ["{}", some(draw.choice(boilerplate), 3), "{}"] if draw.random() < PARTED_SHARE else ["{}"]
            layout = draw.choice(["\n", "\n", " "]).join([*blocks(4), *middle, *blocks(2)])
        facts = [some(lines[register], most) for _ in range(layout.count("{}"))]
        yield layouts.fill(layout, facts, draw.choice(STYLES))


def _fit_network(features: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Standardising is folded into the hidden layer."""
    mean, spread = features.mean(axis=0), features.std(axis=0)
    network = MLPClassifier(
        (HIDDEN,), alpha=0.3, batch_size=512, learning_rate_init=0.005, tol=1e-3, random_state=0
    )
    network.fit((features - mean) / spread, targets, sample_weight=weights / weights.mean())
    hidden = np.ascontiguousarray(network.coefs_[0] / spread[:, None])
    return {
        "hidden": hidden,
        "hidden_bias": network.intercepts_[0] - mean @ hidden,
        "output": network.coefs_[1],
        "output_bias": network.intercepts_[1],
    }


if __name__ == "__main__":
    save_file(fit(), WEIGHTS)

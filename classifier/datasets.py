"""From examples to a data set: checked, masked, merged, split and resampled."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from classifier.data import Example, Kind, check_lengths
from classifier.errors import ClassifierError
from classifier.matter.finder import MatterFinder
from classifier.models.base import Dataset
from classifier.progress import Step
from classifier.text.tokens import Document, tokenize

VALIDATION_SHARE, MAX_VALIDATION = 0.2, 2_000
MAX_LABELS = 1_000


def read_texts(
    texts: Sequence[str], language: str, step: Step, finder: MatterFinder | None = None
) -> list[Document]:
    """With a finder, only their matter."""
    check_lengths(texts)
    documents = []
    for number, text in enumerate(texts):
        if number % 100 == 0:
            step(number / len(texts))
        document = tokenize(text, language)
        documents.append(document.within(finder.find(text)) if finder else document)
    return documents


def build_dataset(
    examples: Sequence[Example],
    descriptions: Mapping[str, str],
    language: str,
    seed: int,
    step: Step,
    *,
    matter_only: bool = False,
) -> Dataset:
    """The first rows describe the labels, one each; a label with no description has its name. Then the examples.

    Copies of an example become one heavier row, so that none ends up on both sides of a split.
    """
    if not all(0 <= example.weight < math.inf for example in examples):
        raise ClassifierError("An example's weight must be a number, 0 or more.")
    check_lengths(example.text for example in examples)
    finder = MatterFinder.fit(examples) if matter_only else None
    documents = read_texts([example.text for example in examples], language, step, finder)
    merged: dict[tuple[str, str], tuple[Document, Kind]] = {}
    weights: dict[tuple[str, str], float] = defaultdict(float)
    for example, document in zip(examples, documents, strict=True):
        if document.words and example.weight:
            key = (example.label, " ".join(document.words))
            merged.setdefault(key, (document, example.kind))
            weights[key] += example.weight
    if not merged:
        raise ClassifierError("There is nothing to learn from: no example has any words.")
    labels = sorted({label for label, _ in merged} | descriptions.keys())
    if len(labels) < 2:
        raise ClassifierError(f"Training needs examples of two labels or more, and these are all {labels[0]!r}.")
    if len(labels) > MAX_LABELS:
        raise ClassifierError(f"There are {len(labels):,} different labels, and the most is {MAX_LABELS:,}.")
    index = {label: number for number, label in enumerate(labels)}
    described = [tokenize(descriptions.get(label) or label.replace("_", " "), language) for label in labels]
    return Dataset(
        documents=[*described, *(document for document, _ in merged.values())],
        targets=np.array([*index.values(), *(index[label] for label, _ in merged)]),
        weights=np.array([*[1.0] * len(labels), *weights.values()]),
        kinds=np.array([*[Kind.TOPIC] * len(labels), *(kind for _, kind in merged.values())]),
        labels=labels,
        language=language,
        seed=seed,
        finder=finder,
    )


def split(dataset: Dataset) -> tuple[Dataset, Dataset]:
    """Training and validation parts. Each label keeps its description and an example to train on."""
    random = np.random.default_rng(dataset.seed)
    real, invented = (np.sum(dataset.kinds == kind) for kind in (Kind.REAL, Kind.INVENTED))
    share = min(VALIDATION_SHARE, MAX_VALIDATION / (real + invented + 1))
    # While invented examples do the teaching, more of the few real ones can be spared for calibration.
    shares = {Kind.REAL: share if real > invented else 0.5, Kind.INVENTED: share}
    held = np.zeros(len(dataset.targets), bool)
    for label, kind in product(range(len(dataset.labels)), shares):
        rows = random.permutation(np.flatnonzero((dataset.targets == label) & (dataset.kinds == kind)))
        # Rounded at random, so that rare labels are as rare here as anywhere.
        held[rows[1:][: int(shares[kind] * len(rows) + random.random())]] = True
    return dataset.subset(np.flatnonzero(~held)), dataset.subset(np.flatnonzero(held))


def resample(dataset: Dataset, sampling: str) -> Dataset:
    """Bring every label down to the rarest one's size, or up to the commonest's, at random."""
    if sampling == "none":
        return dataset
    random = np.random.default_rng(dataset.seed)
    groups = [np.flatnonzero(dataset.targets == label) for label in range(len(dataset.labels))]
    size = (min if sampling == "under" else max)(map(len, groups))
    drawn = []
    for rows in groups:
        drawn += [
            rows[:1],
            random.permutation(rows[1:])[: size - 1],
            random.choice(rows, max(size - len(rows), 0)),
        ]
    return dataset.subset(np.concatenate(drawn))

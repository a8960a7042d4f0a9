"""From examples to a data set: checked, masked, merged, split and resampled."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from classifier.data import MAX_CHARACTERS, Example
from classifier.errors import ClassifierError
from classifier.matter.finder import MatterFinder
from classifier.models.base import Dataset
from classifier.progress import Step
from classifier.text.tokens import Document, tokenize

VALIDATION_SHARE, MAX_VALIDATION = 0.2, 2_000
MAX_LABELS = 1_000


def read_texts(texts: Sequence[str], language: str, step: Step) -> list[Document]:
    documents = []
    for number, text in enumerate(texts):
        if len(text) > MAX_CHARACTERS:
            raise ClassifierError(f"A text is over {MAX_CHARACTERS:,} characters long.")
        if number % 100 == 0:
            step(number / len(texts))
        documents.append(tokenize(text, language))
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
    documents, finder = read_texts([example.text for example in examples], language, step), None
    if matter_only:
        finder = MatterFinder.fit(examples)
        documents = [d.within(finder.find(e.text)) for e, d in zip(examples, documents, strict=True)]
    merged: dict[tuple[str, str], tuple[Document, float]] = {}
    for example, document in zip(examples, documents, strict=True):
        if document.words and example.weight:
            key = (example.label, " ".join(document.words))
            merged[key] = document, example.weight + (merged[key][1] if key in merged else 0)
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
        weights=np.array([*[1.0] * len(labels), *(weight for _, weight in merged.values())]),
        labels=labels,
        language=language,
        seed=seed,
        finder=finder,
    )


def split(dataset: Dataset) -> tuple[Dataset, Dataset]:
    """Training and validation parts. Each label keeps its description and an example to train on."""
    random = np.random.default_rng(dataset.seed)
    share = min(VALIDATION_SHARE, MAX_VALIDATION / len(dataset.targets))
    held = np.zeros(len(dataset.targets), bool)
    for label in range(len(dataset.labels)):
        rows = random.permutation(np.flatnonzero(dataset.targets == label)[1:])
        # Rounded at random, so that rare labels are as rare here as anywhere.
        held[rows[1:][: int(share * len(rows) + random.random())]] = True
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

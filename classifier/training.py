"""Training: fit each member, weigh and calibrate them on held-out texts, then let them learn those too."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from classifier import starter
from classifier.abstention import fit_abstention
from classifier.blending import Blend
from classifier.corrections import enforce_corrections
from classifier.data import BLEND, STAGES, Attributes, Example
from classifier.datasets import build_dataset, read_texts, resample, split
from classifier.encoder.documents import with_embeddings
from classifier.encoder.runtime import Encoder
from classifier.errors import ClassifierError
from classifier.features.vectors import WordVectors, read_vectors, train_vectors
from classifier.model import Classifier
from classifier.models import METHODS
from classifier.models.base import Dataset, Method
from classifier.progress import Progress, StageProgress, Step, part
from classifier.recipe import ARCHITECTURES, Recipe, check_setting
from classifier.search import search
from classifier.text.tokens import Document, tokenize
from classifier.vocabulary import strongest_words

# The served blend, with each member's prior weight.
SERVED = {"linear": 0.45, "lstm": 0.15, "mfmi": 0.15, "encoder": 0.45}
# Rough shares of a run's time, for the progress bar.
COSTS = {
    "reading": 3,
    "encoding": 20,
    "vectors": 8,
    "linear": 6,
    "lstm": 25,
    "mfmi": 30,
    "fitting": 2,
    "blending": 2,
}
FIRST_FIT = 0.7  # of a member's time


def train(
    examples: Sequence[Example],
    *,
    model: str = BLEND,
    language: str = "pt",
    unlabelled: Sequence[str] = (),
    descriptions: Mapping[str, str] | None = None,
    attributes: Attributes | None = None,
    encoder: Encoder | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    recipe: Recipe | None = None,
) -> Classifier:
    """Train the served blend, or one method by its name.

    `unlabelled` texts help the word vectors. A label in `descriptions` can be suggested with no example at all.
    """
    recipe = recipe or Recipe()
    methods = choose_methods(model, recipe, has_encoder=encoder is not None)
    encoder = encoder if "encoder" in methods else None
    needs_vectors = any(method.needs_vectors for method in methods.values())
    names = [
        "reading",
        *["encoding"] * bool(encoder),
        *["vectors"] * needs_vectors,
        *map(_stage, methods),
        "blending",
    ]
    stages = StageProgress({stage: COSTS[stage] for stage in names}, progress)

    step = stages.begin("reading")
    matter_only = language == "pt" and recipe.preset != "paper"
    dataset = build_dataset(
        examples, descriptions or {}, language, seed, part(step, 0, 0.7), matter_only=matter_only
    )
    extra = read_texts(unlabelled if needs_vectors else (), language, part(step, 0.7, 1))
    dataset = replace(dataset, attributes=attributes or {})
    if encoder:
        texts = [document.text for document in dataset.documents]
        embeddings = encoder.encode_cached(texts, stages.begin("encoding"), purpose="training")
        dataset = replace(dataset, documents=with_embeddings(dataset.documents, embeddings))
    if needs_vectors:
        documents, step = [*dataset.documents, *extra], stages.begin("vectors")
        vectors = word_vectors(documents, recipe.vectors, *vector_settings(model, recipe), seed, step)
        dataset = replace(dataset, vectors=vectors)
    return _fit(methods, dataset, recipe, encoder, stages)


def _fit(
    methods: dict[str, Method], dataset: Dataset, recipe: Recipe, encoder: Encoder | None, stages: StageProgress
) -> Classifier:
    training, validation = split(dataset)
    held_out, is_real = _with_empty_texts(validation, encoder)
    scores = {}
    for name, method in methods.items():
        step = stages.begin(_stage(name))
        if recipe.search:
            method.options = search(method, training, recipe, part(step, 0, 0.9))
            step = part(step, 0.9, 1)
        method.fit(
            resample(training, recipe.sampling),
            part(step, 0, FIRST_FIT),
            validation if validation.documents else None,
        )
        scores[name] = method.scores(held_out)
        method.refit(resample(dataset, recipe.sampling), part(step, FIRST_FIT, 1))

    step = stages.begin("blending")
    validated = {name: rows[: len(validation.documents)] for name, rows in scores.items()}
    total = sum(SERVED.get(name, 1.0) for name in methods)
    priors = {BLEND: {name: m.SCORE_SCALE * SERVED.get(name, 1.0) / min(total, 1) for name, m in methods.items()}}
    priors |= {name: {name: method.SCORE_SCALE} for name, method in methods.items()}
    # The root, so that a few heavy corrections do not decide the weights by themselves.
    importance = np.sqrt(validation.weights / np.median(dataset.weights))
    blends = {
        name: Blend.fit(priors[name], validated, validation.targets, importance, dataset.log_prior)
        for name in priors
    }
    enforce_corrections(methods, blends[BLEND], dataset)
    plain = [replace(document, embedding=None) for document in held_out]  # as a member alone reads them
    abstention = {
        name: fit_abstention(
            held_out if "encoder" in blend.weights else plain, blend.probabilities(scores), is_real
        )
        for name, blend in blends.items()
    }
    reader = next((method for name, method in methods.items() if name != "encoder"), None)
    words = strongest_words(reader, dataset) if reader else {label: [] for label in dataset.labels}
    step(1.0)
    return Classifier(
        labels=dataset.labels,
        language=dataset.language,
        counts=dict(Counter(dataset.labels[target] for target in dataset.targets[len(dataset.labels) :])),
        methods=methods,
        blends=blends,
        abstention=abstention,
        weights=blends[BLEND].shares(scores),
        words=words,
        encoder=encoder,
        finder=dataset.finder,
    )


def choose_methods(model: str, recipe: Recipe, *, has_encoder: bool) -> dict[str, Method]:
    if model != BLEND and model not in METHODS:
        raise ClassifierError(f"Unknown model {model!r}. Choose one of {', '.join([BLEND, *METHODS])}.")
    if model == "encoder" and not has_encoder:
        raise ClassifierError("The encoder model needs the pretrained encoder, which is off or was not fetched.")
    names = [name for name in SERVED if has_encoder or name != "encoder"] if model == BLEND else [model]
    known = {key: value for name in names for key, value in METHODS[name].DEFAULTS.items()}
    for key, value in recipe.options.items():
        if key not in known:
            raise ClassifierError(f"{model} has no setting {key!r}. It has {', '.join(sorted(known))}.")
        check_setting(key, value, known[key])
    methods = {}
    for name in names:
        kind = METHODS[name]
        chosen = {key: value for key, value in recipe.options.items() if key in kind.DEFAULTS}
        methods[name] = kind({**(kind.PAPER if recipe.preset == "paper" else {}), **chosen})
    return methods


def vector_settings(model: str, recipe: Recipe) -> tuple[int, int]:
    """The vectors' width, and how often a word must occur to have one."""
    if recipe.preset == "paper":
        return 100 if model == "mfmi" else 600, 5
    return 100, 2


def word_vectors(
    documents: Sequence[Document], source: str, width: int, min_count: int, seed: int, step: Step
) -> WordVectors:
    if source not in ARCHITECTURES:
        return read_vectors(Path(source))
    sentences = [document.words for document in documents]
    return train_vectors(sentences, step, architecture=source, width=width, min_count=min_count, seed=seed)


def _stage(member: str) -> str:
    return member if member in STAGES else "fitting"


def _with_empty_texts(validation: Dataset, encoder: Encoder | None) -> tuple[list[Document], np.ndarray]:
    """The validation texts, then texts with nothing to classify, and which of them all are real."""
    nothing = [tokenize(text, validation.language) for text in starter.nothing_to_classify(validation.language)]
    if encoder:
        nothing = with_embeddings(nothing, encoder.encode([document.text for document in nothing]))
    return [*validation.documents, *nothing], np.repeat([True, False], [len(validation.documents), len(nothing)])

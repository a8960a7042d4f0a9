"""Training: fit each member, weigh and calibrate them on held-out texts, then let them learn those too."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from classifier import starter
from classifier.abstention import fit_gate
from classifier.blending import Blend
from classifier.corrections import insist
from classifier.data import BLEND, STAGES, Attributes, Example
from classifier.encoder.runtime import Encoder
from classifier.errors import ClassifierError
from classifier.features.vectors import WordVectors, read_vectors, train_vectors
from classifier.lessons import read_lesson, read_texts, resample, split
from classifier.model import Classifier
from classifier.models import METHODS
from classifier.models.base import Lesson, Method
from classifier.progress import Progress, Schedule, Step, part
from classifier.reading import with_meanings
from classifier.recipe import ARCHITECTURES, Recipe, check_setting
from classifier.search import search
from classifier.text.tokens import Document, tokenize
from classifier.vocabulary import strongest_words

# The served blend, with the say that each member usually has in it.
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
    stages = [
        "reading",
        *["encoding"] * bool(encoder),
        *["vectors"] * needs_vectors,
        *map(_stage, methods),
        "blending",
    ]
    schedule = Schedule({stage: COSTS[stage] for stage in stages}, progress)

    step = schedule.begin("reading")
    lesson = read_lesson(examples, descriptions or {}, language, seed, part(step, 0, 0.7))
    extra = read_texts(unlabelled if needs_vectors else (), language, part(step, 0.7, 1))
    lesson = replace(lesson, attributes=attributes or {})
    if encoder:
        texts = [document.text for document in lesson.documents]
        meanings = encoder.encode_cached(texts, schedule.begin("encoding"), purpose="training")
        lesson = replace(lesson, documents=with_meanings(lesson.documents, meanings))
    if needs_vectors:
        documents, step = [*lesson.documents, *extra], schedule.begin("vectors")
        vectors = word_vectors(documents, recipe.vectors, *vector_settings(model, recipe), seed, step)
        lesson = replace(lesson, vectors=vectors)
    return _teach(methods, lesson, recipe, encoder, schedule)


def _teach(
    methods: dict[str, Method], lesson: Lesson, recipe: Recipe, encoder: Encoder | None, schedule: Schedule
) -> Classifier:
    training, validation = split(lesson)
    probes, is_real = _probes(validation, encoder)
    scores = {}
    for name, method in methods.items():
        step = schedule.begin(_stage(name))
        if recipe.search:
            method.options = search(method, training, recipe, part(step, 0, 0.9))
            step = part(step, 0.9, 1)
        method.fit(
            resample(training, recipe.sampling),
            part(step, 0, FIRST_FIT),
            validation if validation.documents else None,
        )
        scores[name] = method.scores(probes)
        method.refit(resample(lesson, recipe.sampling), part(step, FIRST_FIT, 1))

    step = schedule.begin("blending")
    held = {name: rows[: len(validation.documents)] for name, rows in scores.items()}
    total = sum(SERVED.get(name, 1.0) for name in methods)
    usual = {BLEND: {name: m.TRUST * SERVED.get(name, 1.0) / min(total, 1) for name, m in methods.items()}}
    usual |= {name: {name: method.TRUST} for name, method in methods.items()}
    # The root, so that a few heavy corrections do not decide the weights by themselves.
    importance = np.sqrt(validation.weights / np.median(lesson.weights))
    blends = {
        name: Blend.fit(usual[name], held, validation.targets, importance, lesson.log_prior) for name in usual
    }
    insist(methods, blends[BLEND], lesson)
    plain = [replace(probe, meaning=None) for probe in probes]  # as a member alone reads them
    gates = {
        name: fit_gate(probes if "encoder" in blend.weights else plain, blend.probabilities(scores), is_real)
        for name, blend in blends.items()
    }
    reader = next((method for name, method in methods.items() if name != "encoder"), None)
    words = strongest_words(reader, lesson) if reader else {label: [] for label in lesson.labels}
    step(1.0)
    return Classifier(
        labels=lesson.labels,
        language=lesson.language,
        counts=dict(Counter(lesson.labels[target] for target in lesson.targets[len(lesson.labels) :])),
        methods=methods,
        blends=blends,
        gates=gates,
        weights=blends[BLEND].shares(scores),
        words=words,
        encoder=encoder,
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


def _probes(validation: Lesson, encoder: Encoder | None) -> tuple[list[Document], np.ndarray]:
    """The validation texts, then texts with nothing to classify, and which of them all are real."""
    nothing = [tokenize(text, validation.language) for text in starter.nothing_to_classify(validation.language)]
    if encoder:
        nothing = with_meanings(nothing, encoder.encode([document.text for document in nothing]))
    return [*validation.documents, *nothing], np.repeat([True, False], [len(validation.documents), len(nothing)])

"""Training every method on one data set and measuring it on another.

As in the papers, a method learns from all the training texts and its raw scores are ranked, uncalibrated.
"""

import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
from scipy.special import softmax

from classifier.data import BLEND, Attributes, Example
from classifier.encoder.runtime import Encoder
from classifier.errors import ClassifierError
from classifier.evaluation import f1_by_frequency, measure
from classifier.features.vectors import WordVectors
from classifier.lessons import read_lesson, read_texts, resample
from classifier.progress import Progress, Schedule, silent
from classifier.reading import with_meanings
from classifier.recipe import FEATURES, Recipe
from classifier.search import search
from classifier.training import choose_methods, train, vector_settings, word_vectors


@dataclass(frozen=True)
class Trial:
    table: str
    model: str
    variant: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    sampling: str | None = None

    @property
    def name(self) -> str:
        return f"{self.model}, {self.variant}" if self.variant else self.model


@dataclass(frozen=True)
class Result:
    trial: Trial
    metrics: dict[str, Any] = field(default_factory=dict)
    failure: str = ""


LINEAR, TREES, NETWORKS = "Linear classifiers", "Trees", "Neural networks"
CLASSICAL = {"logistic": LINEAR, "svm": LINEAR, "rbf": LINEAR, "forest": TREES, "boosting": TREES}
TRIALS = [
    *(Trial(table, model, kind, {"features": kind}) for model, table in CLASSICAL.items() for kind in FEATURES),
    *(Trial(NETWORKS, model) for model in ("cnn", "lstm", "gru")),
    *(Trial("Random under-sampling", model, sampling="under") for model in ("logistic", "forest", "lstm")),
    Trial("MFMI", "mfmi"),
    Trial("MFMI", "mfmi", "no fine-grained features", {"fine_channels": 0}),
    Trial("MFMI", "mfmi", "plain cross-entropy", {"mutual_information": False}),
    *(Trial("Beyond the papers", model) for model in ("linear", "encoder", BLEND)),
]


def choose(models: Sequence[str] | None) -> list[Trial]:
    known = dict.fromkeys(trial.model for trial in TRIALS)
    if unknown := set(models or ()) - known.keys():
        raise ClassifierError(f"Unknown model {min(unknown)!r}. Choose among {', '.join(known)}.")
    return [trial for trial in TRIALS if not models or trial.model in models]


def run(
    trials: Sequence[Trial],
    examples: Sequence[Example],
    test: Sequence[Example],
    *,
    language: str,
    unlabelled: Sequence[str],
    descriptions: Mapping[str, str],
    attributes: Attributes,
    encoder: Encoder | None,
    seed: int,
    recipe: Recipe,
    progress: Progress,
) -> list[Result]:
    lesson = replace(read_lesson(examples, descriptions, language, seed, silent), attributes=attributes)
    texts, truth = [example.text for example in test], [example.label for example in test]
    unseen = read_texts(texts, language, silent)
    schedule = Schedule({f"{trial.table}: {trial.name}": 1 for trial in trials}, progress)

    @cache
    def vectors(width: int, min_count: int) -> WordVectors:
        documents = [*lesson.documents, *read_texts(unlabelled, language, silent)]
        return word_vectors(documents, recipe.vectors, width, min_count, seed, silent)

    def scores_and_curve(trial: Trial) -> tuple[np.ndarray, list[dict[str, Any]]]:
        step = schedule.begin(f"{trial.table}: {trial.name}")
        own = replace(recipe, options=trial.options, sampling=trial.sampling or recipe.sampling)
        if trial.model == BLEND:
            blend = train(
                examples,
                language=language,
                unlabelled=unlabelled,
                descriptions=descriptions,
                attributes=attributes,
                encoder=encoder,
                seed=seed,
                progress=lambda _, fraction: step(fraction),
                recipe=own,
            )
            return blend.probabilities(texts), []
        method = choose_methods(trial.model, own, has_encoder=encoder is not None)[trial.model]
        taught, documents = lesson, unseen
        if method.needs_vectors:
            taught = replace(lesson, vectors=vectors(*vector_settings(trial.model, own)))
        if encoder and trial.model == "encoder":
            meanings = encoder.encode_cached([d.text for d in lesson.documents], step, purpose="training")
            taught = replace(lesson, documents=with_meanings(lesson.documents, meanings))
            documents = with_meanings(unseen, encoder.encode([document.text for document in unseen]))
        if own.search:
            method.options = search(method, taught, own, step)
        method.fit(resample(taught, own.sampling), step)
        return softmax(method.scores(documents), axis=1), method.curve

    results = []
    for trial in trials:
        began = time.perf_counter()
        try:
            scores, curve = scores_and_curve(trial)
        except ClassifierError as error:
            print(f"Skipped {trial.name}. {error}", file=sys.stderr)
            results.append(Result(trial, failure=str(error)))
            continue
        metrics = measure(truth, scores, lesson.labels)
        metrics |= f1_by_frequency(metrics, Counter(example.label for example in examples))
        metrics["seconds"] = time.perf_counter() - began
        metrics["epoch_seconds"] = np.mean([point["seconds"] for point in curve]) if curve else None
        results.append(Result(trial, metrics))
    if all(result.failure for result in results):
        raise ClassifierError("No method could be trained.")
    return results

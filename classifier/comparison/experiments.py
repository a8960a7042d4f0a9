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
from classifier.datasets import build_dataset, read_texts, resample
from classifier.encoder.documents import with_embeddings
from classifier.encoder.runtime import Encoder
from classifier.errors import ClassifierError
from classifier.evaluation import f1_by_frequency, measure
from classifier.features.vectors import WordVectors
from classifier.progress import Progress, StageProgress, silent
from classifier.recipe import FEATURES, Recipe
from classifier.search import search
from classifier.training import choose_methods, train, vector_settings, word_vectors


@dataclass(frozen=True)
class Experiment:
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
    experiment: Experiment
    metrics: dict[str, Any] = field(default_factory=dict)
    failure: str = ""


LINEAR, TREES, NETWORKS = "Linear classifiers", "Trees", "Neural networks"
CLASSICAL = {"logistic": LINEAR, "svm": LINEAR, "rbf": LINEAR, "forest": TREES, "boosting": TREES}
EXPERIMENTS = [
    *(
        Experiment(table, model, kind, {"features": kind})
        for model, table in CLASSICAL.items()
        for kind in FEATURES
    ),
    *(Experiment(NETWORKS, model) for model in ("cnn", "lstm", "gru")),
    *(Experiment("Random under-sampling", model, sampling="under") for model in ("logistic", "forest", "lstm")),
    Experiment("MFMI", "mfmi"),
    Experiment("MFMI", "mfmi", "no fine-grained features", {"fine_channels": 0}),
    Experiment("MFMI", "mfmi", "plain cross-entropy", {"mutual_information": False}),
    *(Experiment("Beyond the papers", model) for model in ("linear", "encoder", BLEND)),
]


def choose(models: Sequence[str] | None) -> list[Experiment]:
    known = dict.fromkeys(experiment.model for experiment in EXPERIMENTS)
    if unknown := set(models or ()) - known.keys():
        raise ClassifierError(f"Unknown model {min(unknown)!r}. Choose among {', '.join(known)}.")
    return [experiment for experiment in EXPERIMENTS if not models or experiment.model in models]


def run(
    experiments: Sequence[Experiment],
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
    dataset = replace(build_dataset(examples, descriptions, language, seed, silent), attributes=attributes)
    texts, truth = [example.text for example in test], [example.label for example in test]
    unseen = read_texts(texts, language, silent)
    titles = [f"{experiment.table}: {experiment.name}" for experiment in experiments]
    stages = StageProgress(titles, dict.fromkeys(titles, 1), progress)

    @cache
    def vectors(width: int, min_count: int) -> WordVectors:
        documents = [*dataset.documents, *read_texts(unlabelled, language, silent)]
        return word_vectors(documents, recipe.vectors, width, min_count, seed, silent)

    def scores_and_curve(experiment: Experiment) -> tuple[np.ndarray, list[dict[str, Any]]]:
        step = stages.begin(f"{experiment.table}: {experiment.name}")
        own = replace(recipe, options=experiment.options, sampling=experiment.sampling or recipe.sampling)
        if experiment.model == BLEND:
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
        method = choose_methods(experiment.model, own, has_encoder=encoder is not None)[experiment.model]
        training, documents = dataset, unseen
        if method.needs_vectors:
            training = replace(dataset, vectors=vectors(*vector_settings(experiment.model, own)))
        if encoder and method.NEEDS_ENCODER:
            embeddings = encoder.encode_cached([d.text for d in dataset.documents], step)
            training = replace(dataset, documents=with_embeddings(dataset.documents, embeddings))
            documents = with_embeddings(unseen, encoder.encode([document.text for document in unseen]))
        if own.search:
            method.options = search(method, training, own, step)
        method.fit(resample(training, own.sampling), step)
        return softmax(method.scores(documents), axis=1), method.curve

    results = []
    for experiment in experiments:
        began = time.perf_counter()
        try:
            scores, curve = scores_and_curve(experiment)
        except ClassifierError as error:
            print(f"Skipped {experiment.name}. {error}", file=sys.stderr)
            results.append(Result(experiment, failure=str(error)))
            continue
        metrics = measure(truth, scores, dataset.labels)
        metrics |= f1_by_frequency(metrics, Counter(example.label for example in examples))
        metrics["seconds"] = time.perf_counter() - began
        metrics["epoch_seconds"] = np.mean([point["seconds"] for point in curve]) if curve else None
        results.append(Result(experiment, metrics))
    if all(result.failure for result in results):
        raise ClassifierError("No method could be trained.")
    return results

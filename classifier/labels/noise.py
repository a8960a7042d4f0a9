"""Finding labels that are probably wrong.

Each text's matter gets out-of-fold margins from a linear SVM. Expectation-maximisation then estimates the noise
matrix, the probability of each given label for each true one, and with it the posterior probability that each
label is wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from scipy.special import softmax
from sklearn.svm import LinearSVC

from classifier.data import SUGGESTIONS, Example
from classifier.features.ngrams import NGrams
from classifier.matter.finder import MatterFinder
from classifier.progress import Step, silent
from classifier.text.tokens import tokenize

FOLDS = 5
READING = 0.3  # tokenising's share of the time
INVERSE_TEMPERATURE = 6.0  # turns the SVM's margins into log-probabilities
UNSEEN = -1.5  # the margin of a label that a fold has no example of
# The noise matrix's prior: this share of labels is right, with the weight of so many rows.
PRIOR_ACCURACY, PRIOR_ROWS = 0.7, 20
ROUNDS = 8


@dataclass(frozen=True)
class LabelScore:
    error_probability: float
    likely: list[str]  # the other labels, the most probable first


def score_labels(
    examples: Sequence[Example], *, trusted: Sequence[Example] = (), language: str = "pt", step: Step = silent
) -> list[LabelScore]:
    """One for each example. `trusted` ones are learned from in every fold, and not judged."""
    names, given, margins = out_of_fold(examples, trusted, language, step)
    posterior = true_label_probabilities(margins, given)
    errors = 1 - posterior[np.arange(len(given)), given]
    ranked = np.argsort(-posterior, axis=1)[:, : SUGGESTIONS + 1]
    return [
        LabelScore(float(error), [names[other] for other in others if other != label][:SUGGESTIONS])
        for error, others, label in zip(errors, ranked, given, strict=True)
    ]


def out_of_fold(
    examples: Sequence[Example], trusted: Sequence[Example], language: str, step: Step
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The labels' names, each example's label as an index of them, and its margins: (examples, labels)."""
    everything = [*examples, *trusted]
    names, targets = np.unique([example.label for example in everything], return_inverse=True)
    weights = np.array([example.weight for example in everything])
    texts: list[list[str]] = []
    finder = MatterFinder.fit(examples) if language == "pt" else None
    for example in everything:
        step(READING * len(texts) / len(everything))
        texts.append(tokenize(finder.extract(example.text) if finder else example.text, language).words)
    features = NGrams.fit(texts, weights, language, opening=0).transform(texts).astype(np.float64)

    # Equal matters share a fold, or each would vouch for the other's label.
    folds = np.array([crc32(" ".join(words).encode()) % FOLDS for words in texts])
    folds[len(examples) :] = -1
    margins = np.full((len(examples), len(names)), UNSEEN)
    for fold in range(FOLDS):
        step(READING + (1 - READING) * fold / FOLDS)
        seen, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        if len(unseen) and len(set(targets[seen])) > 1:
            # Not class-balanced like the served SVM: a rare class is mostly its big neighbours' mistakes.
            svm = LinearSVC(C=0.3, tol=0.05, dual=True, random_state=0)
            scores = svm.fit(features[seen], targets[seen], weights[seen]).decision_function(features[unseen])
            margins[np.ix_(unseen, svm.classes_)] = scores if scores.ndim == 2 else np.outer(scores, [-1, 1])
    return names.tolist(), targets[: len(examples)], margins


def true_label_probabilities(margins: np.ndarray, given: np.ndarray) -> np.ndarray:
    """(examples, labels): the posterior of the true label, given a text's margins and its given label."""
    count = margins.shape[1]
    from_text = softmax(INVERSE_TEMPERATURE * margins, axis=1)
    noise = prior = PRIOR_ACCURACY * np.eye(count) + (1 - PRIOR_ACCURACY) / count  # (true, given)
    for _ in range(ROUNDS):
        posterior = from_text * noise.T[given]
        posterior /= posterior.sum(axis=1, keepdims=True)
        noise = PRIOR_ROWS * prior
        np.add.at(noise.T, given, posterior)
        noise /= noise.sum(axis=1, keepdims=True)
    return posterior

"""Which labels are probably wrong.

Each text is scored by a linear model that has not seen it. Those scores are then weighed against the habits of
whoever labelled: a label is suspect if the text looks like another area, and the more so if that area is often
filed under this label. The habits, a matrix of true area against given label, are estimated by
expectation-maximisation.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from scipy.special import softmax
from sklearn.svm import LinearSVC

from petitions.ml.labels import NGrams, tokenize
from petitions.ml.models import SUGGESTIONS, Example, Step, silent

FOLDS = 5
READING = 0.3  # its share of the time
SHARPNESS = 6.0  # turns the SVM's margins into log-probabilities
UNSEEN = -1.5  # the margin of an area that a fold has no example of
# Until an area's own rows say otherwise: this share of its labels is right, with the weight of so many rows.
USUALLY_RIGHT, PRIOR_ROWS = 0.7, 20
ROUNDS = 8


@dataclass(frozen=True)
class Suspicion:
    chance: float  # that the label is wrong
    likely: list[str]  # the other areas, the most probable first


def suspect(
    examples: Sequence[Example], *, trusted: Sequence[Example] = (), language: str = "pt", step: Step = silent
) -> list[Suspicion]:
    """One for each example. `trusted` ones are learned from in every fold, and not judged."""
    names, given, margins = out_of_fold(examples, trusted, language, step)
    posterior = true_area_chances(margins, given)
    chances = 1 - posterior[np.arange(len(given)), given]
    ranked = np.argsort(-posterior, axis=1)[:, : SUGGESTIONS + 1]
    return [
        Suspicion(float(chance), [names[area] for area in areas if area != label][:SUGGESTIONS])
        for chance, areas, label in zip(chances, ranked, given, strict=True)
    ]


def out_of_fold(
    examples: Sequence[Example], trusted: Sequence[Example], language: str, step: Step
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The areas' names, each example's label as an index of them, and its margins: (examples, areas)."""
    everything = [*examples, *trusted]
    names, targets = np.unique([example.label for example in everything], return_inverse=True)
    weights = np.array([example.weight for example in everything])
    texts: list[list[str]] = []
    for example in everything:
        step(READING * len(texts) / len(everything))
        texts.append(tokenize(example.text, language).words)
    features = NGrams.fit(texts, weights, language, opening=0).transform(texts).astype(np.float64)

    # Equal texts share a fold, or each would vouch for the other's label.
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


def true_area_chances(margins: np.ndarray, given: np.ndarray) -> np.ndarray:
    """(examples, areas): what each text is really about, knowing both its margins and its label."""
    count = margins.shape[1]
    from_text = softmax(SHARPNESS * margins, axis=1)
    habits = prior = USUALLY_RIGHT * np.eye(count) + (1 - USUALLY_RIGHT) / count  # (true area, given label)
    for _ in range(ROUNDS):
        posterior = from_text * habits.T[given]
        posterior /= posterior.sum(axis=1, keepdims=True)
        habits = PRIOR_ROWS * prior
        np.add.at(habits.T, given, posterior)
        habits /= habits.sum(axis=1, keepdims=True)
    return posterior

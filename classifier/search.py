"""Random search for a method's settings, by cross-validation as in Noguti et al."""

from typing import Any

import numpy as np
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold, ParameterGrid, ParameterSampler, ShuffleSplit

from classifier.datasets import resample
from classifier.errors import ClassifierError
from classifier.models.base import Dataset, Method
from classifier.models.network import Network
from classifier.progress import Step, part
from classifier.recipe import Recipe


def search(method: Method, dataset: Dataset, recipe: Recipe, step: Step) -> dict[str, Any]:
    """The settings with the best macro F1. Those that the recipe names stay as they are."""
    described = len(dataset.labels)
    examples = np.arange(described, len(dataset.targets))
    if len(examples) < 10:
        raise ClassifierError("A search needs more examples than this.")
    if isinstance(method, Network):
        splitter = ShuffleSplit(2, test_size=0.2, random_state=dataset.seed)
    else:
        splitter = KFold(5, shuffle=True, random_state=dataset.seed)
    folds = list(splitter.split(examples))
    space = {name: values for name, values in method.SEARCH.items() if name not in recipe.options}
    drawn = ParameterSampler(space, min(recipe.search, len(ParameterGrid(space))), random_state=dataset.seed)
    candidates = [{**method.options, **options} for options in drawn]
    results = np.zeros((len(candidates), len(folds)))
    for done, (row, fold) in enumerate(np.ndindex(results.shape)):
        seen, unseen = (examples[rows] for rows in folds[fold])
        candidate = type(method)(candidates[row])
        training = resample(dataset.subset(np.append(np.arange(described), seen)), recipe.sampling)
        candidate.fit(training, part(step, done / results.size, (done + 1) / results.size))
        guesses = candidate.scores(dataset.subset(unseen).documents).argmax(axis=1)
        results[row, fold] = f1_score(dataset.targets[unseen], guesses, average="macro")
    return candidates[results.mean(axis=1).argmax()]

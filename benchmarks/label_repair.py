"""How many of the first 1,000 flagged labels are really wrong, when 28% of cail's have been swapped.

    python -m benchmarks.label_repair CORPORA [--seed N]

A swapped label becomes one of its class's three nearest, by the cosine between the classes' mean TF-IDF vectors.
Every method starts from the same out-of-fold margins. cleanlab is measured too if it is installed.
"""

import argparse
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from classifier.data import Example
from classifier.files import read_examples
from classifier.labels.noise import out_of_fold, true_label_probabilities
from classifier.progress import silent

SWAPPED, NEAREST = 0.28, 3
FIRST = (1000, 2000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, help="the folder that holds cail/")
    parser.add_argument("--seed", type=int, default=0, help="of the noise; the method was chosen on seed 1")
    options = parser.parse_args()

    clean, _ = read_examples(options.corpora / "cail" / "train.jsonl")
    noisy = swap(clean, options.seed)
    wrong = np.array([before.label != after.label for before, after in zip(clean, noisy, strict=True)])
    start = time.monotonic()
    _, given, margins = out_of_fold(noisy, (), "zh", silent)
    print(f"{wrong.sum()} of {len(wrong)} labels swapped; {time.monotonic() - start:.0f} s for the margins.\n")

    print(f"| Method | {' | '.join(f'Wrong among the first {count}' for count in FIRST)} |\n|---|---|---|")
    for name, order in rankings(given, margins).items():
        print(f"| {name} | {' | '.join(f'{wrong[order[:count]].mean():.1%}' for count in FIRST)} |")


def swap(examples: list[Example], seed: int) -> list[Example]:
    names, labels = np.unique([example.label for example in examples], return_inverse=True)
    vectoriser = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    members = sparse.csr_matrix((np.ones(len(labels)), (labels, np.arange(len(labels)))))
    likeness = cosine_similarity(members @ vectoriser.fit_transform([example.text for example in examples]))
    np.fill_diagonal(likeness, -1)
    nearest = np.argsort(-likeness, axis=1)[:, :NEAREST]
    random = np.random.default_rng(seed)
    rows = random.choice(len(labels), int(SWAPPED * len(labels)), replace=False)
    labels[rows] = nearest[labels[rows], random.integers(NEAREST, size=len(rows))]
    return [replace(example, label=str(names[label])) for example, label in zip(examples, labels, strict=True)]


def rankings(given: np.ndarray, margins: np.ndarray) -> dict[str, np.ndarray]:
    """For each method, the rows from the most suspect down."""
    rows = np.arange(len(given))
    others = np.where(np.arange(margins.shape[1]) == given[:, None], -np.inf, margins)
    orders = {
        "Triagem": np.argsort(true_label_probabilities(margins, given)[rows, given]),
        "The SVM's margin": np.argsort(margins[rows, given] - others.max(axis=1)),
    }
    if find_spec("cleanlab"):
        from cleanlab.filter import find_label_issues

        # It expects calibrated probabilities.
        fit = minimize_scalar(lambda t: -log_softmax(t * margins, axis=1)[rows, given].mean(), bounds=(1, 20))
        for score in ("self_confidence", "normalized_margin", "confidence_weighted_entropy"):
            orders[f"cleanlab, by {score}"] = find_label_issues(
                given, softmax(fit.x * margins, axis=1), return_indices_ranked_by=score, n_jobs=1
            )
    return orders


if __name__ == "__main__":
    main()

"""Telling a text with nothing to classify ("bom dia", "vide anexo") from one that is merely hard.

A logistic regression learns it from the text's words, length and embedding, and from the classifier's confidence.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from classifier.text.tokens import Document

BUCKETS = 2048
FOLDS = 4
# The threshold is raised until this share of real texts gets an abstention, but never past these log-odds.
MAX_ABSTENTION, MAX_THRESHOLD = 0.06, 1.0
INVENTED_ALLOWANCE = (
    2.0  # in log-odds: real writing looks emptier than invented texts do, and must be answered too
)


def fit_abstention(
    documents: Sequence[Document], probabilities: np.ndarray, is_real: np.ndarray, invented_share: float
) -> list[float]:
    """Weights for `abstains`, from texts that the classifier has not seen. Too few give none."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    if min(is_real.sum(), (~is_real).sum()) < 5 * FOLDS:
        return []
    features = _features(documents, probabilities)
    regression = LogisticRegression(alpha=1 / 3, class_weight="balanced", fit_intercept=False)
    unseen = cross_val_predict(regression, features, is_real, cv=FOLDS, method="decision_function")
    weights = regression.fit(features, is_real).coef_[0]
    weights[0] -= min(
        MAX_THRESHOLD - INVENTED_ALLOWANCE * invented_share, np.quantile(unseen[is_real], MAX_ABSTENTION)
    )
    return weights.tolist()


def abstains(weights: list[float], documents: Sequence[Document], probabilities: np.ndarray) -> np.ndarray:
    wordless = np.array([not any(map(str.isalpha, "".join(document.words))) for document in documents])
    return wordless | (_features(documents, probabilities) @ weights < 0) if weights else wordless


def _features(documents: Sequence[Document], probabilities: np.ndarray) -> np.ndarray:
    bags = np.zeros((len(documents), BUCKETS), np.float32)
    for bag, document in zip(bags, documents, strict=True):
        buckets = list({crc32(word.encode()) % BUCKETS for word in document.words})
        bag[buckets] = max(len(buckets), 1) ** -0.5
    lengths = np.log1p([min(len(document.words), 60) for document in documents])
    logs = np.log(probabilities + 1e-12)
    confidence = [3 * probabilities.max(axis=1), (logs.max(axis=1) - logs.mean(axis=1)) / 3]
    embeddings = [np.array([document.embedding for document in documents])] * (documents[0].embedding is not None)
    return np.column_stack([np.ones(len(documents)), lengths, *confidence, bags, *embeddings])

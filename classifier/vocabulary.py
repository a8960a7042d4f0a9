"""What a data set's words say of its labels: which speak most for each, and which for none."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.special import entr, rel_entr

from classifier.models.base import Dataset, Method
from classifier.text.tokens import Document

# A word that few texts share could point to the person who wrote them.
MIN_TEXTS = 5
CANDIDATES, KEPT = 5_000, 30
MAX_SPELLING_TEXTS = 20_000
# A word in this many texts is neutral if it tells less than this share of the labels' entropy.
MIN_NEUTRAL_TEXTS, MAX_INFORMATION = 8, 0.085


def spellings(documents: Sequence[Document], min_count: int = 1) -> dict[str, str]:
    """How each word is most often written, in lower case but with its accents."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for document in documents[:MAX_SPELLING_TEXTS]:
        for word, start, end in zip(document.words, document.starts, document.ends, strict=True):
            seen[word][document.text[start:end].lower()] += 1
    return {word: forms.most_common(1)[0][0] for word, forms in seen.items() if forms.total() >= min_count}


def strongest_words(method: Method, dataset: Dataset) -> dict[str, list[str]]:
    """Each common word is scored as a text of its own, and listed under the label that it raises most."""
    counts = Counter(word for document in dataset.documents for word in dict.fromkeys(document.words))
    usual = spellings(dataset.documents, MIN_TEXTS)
    alone = [
        Document(usual[word], [word], [0], [len(usual[word])])
        for word, count in counts.most_common(CANDIDATES)
        if count >= MIN_TEXTS and word.isalpha() and word in usual
    ]
    scores = method.scores([Document("", [], [], []), *alone])
    gains = scores[1:] - scores[0]
    best: dict[str, list[str]] = {label: [] for label in dataset.labels}
    for row in np.argsort(-gains.max(axis=1), kind="stable"):
        best[dataset.labels[gains[row].argmax()]].append(alone[row].text)
    return {label: found[:KEPT] for label, found in best.items()}


def neutral_words(dataset: Dataset) -> list[str]:
    """Those that every label uses alike ("desde", "providências"), which nobody would accept as a reason."""
    labels_of = defaultdict(list)
    for document, target in zip(dataset.documents, dataset.targets.tolist(), strict=True):
        for word in set(document.words):
            labels_of[word].append(target)
    prior = np.bincount(dataset.targets) / len(dataset.targets)
    limit = MAX_INFORMATION * entr(prior).sum()

    def information(labels: list[int]) -> float:
        """The Kullback-Leibler divergence from the prior, less its small-sample bias (Miller-Madow)."""
        counts = np.bincount(labels, minlength=len(prior))
        return rel_entr(counts / len(labels), prior).sum() - (len(set(labels)) - 1) / (2 * len(labels))

    common = {word: labels for word, labels in labels_of.items() if len(labels) >= MIN_NEUTRAL_TEXTS}
    return sorted(word for word, labels in common.items() if information(labels) < limit)

"""The words that speak most for each label, for people to classify a model by."""

from collections import Counter

import numpy as np

from classifier.models.base import Dataset, Method
from classifier.text.tokens import Document

# A word that few texts share could point to the person who wrote them.
MIN_TEXTS = 5
CANDIDATES, KEPT = 5_000, 30


def strongest_words(method: Method, dataset: Dataset) -> dict[str, list[str]]:
    """Each common word is scored as a text of its own, and listed under the label that it raises most."""
    counts = Counter(word for document in dataset.documents for word in dict.fromkeys(document.words))
    spellings: dict[str, Counter[str]] = {
        word: Counter() for word, count in counts.most_common(CANDIDATES) if count >= MIN_TEXTS and word.isalpha()
    }
    for document in dataset.documents[:20_000]:
        for word, start, end in zip(document.words, document.starts, document.ends, strict=True):
            if word in spellings:
                spellings[word][document.text[start:end].lower()] += 1
    words = {
        word: max(seen, key=seen.__getitem__) for word, seen in spellings.items() if seen.total() >= MIN_TEXTS
    }
    alone = [Document(spelling, [word], [0], [len(spelling)]) for word, spelling in words.items()]
    scores = method.scores([Document("", [], [], []), *alone])
    gains = scores[1:] - scores[0]
    best: dict[str, list[str]] = {label: [] for label in dataset.labels}
    for row in np.argsort(-gains.max(axis=1), kind="stable"):
        best[dataset.labels[gains[row].argmax()]].append(alone[row].text)
    return {label: found[:KEPT] for label, found in best.items()}

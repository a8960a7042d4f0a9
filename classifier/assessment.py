"""Measuring a trained classifier: its metrics, its abstentions, and whether its keywords matter to it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from classifier.data import Example
from classifier.evaluation import f1_by_frequency, measure
from classifier.model import Classifier
from classifier.text.spans import erase
from classifier.text.tokens import tokenize

DELETED = 3
MAX_EXPLAINED = 200


def assess(
    model: Classifier, examples: Sequence[Example], nothing: Sequence[str] = (), member: str | None = None
) -> dict[str, Any]:
    """`nothing` are texts with nothing to classify."""
    texts = [example.text for example in examples]
    probabilities, abstentions = model.classify(texts, member)
    metrics = measure([example.label for example in examples], probabilities, model.labels)
    details = {name: metrics.pop(name) for name in ("per_label", "confusion")}
    return {
        **metrics,
        "f1_by_frequency": f1_by_frequency(details, model.counts),
        "answered": float(1 - abstentions.mean()),
        "abstained_on_unlabelled": float(model.classify(nothing, member)[1].mean()) if nothing else None,
        "keywords": deletion_test(model, texts, member),
        **details,
    }


def deletion_test(model: Classifier, texts: Sequence[str], member: str | None = None) -> dict[str, float]:
    """How far the first suggestion's probability falls, on average, without its three heaviest keywords,
    and without three words drawn at random. Many texts are sampled."""
    random = np.random.default_rng(0)
    sample = [texts[row] for row in random.permutation(len(texts))[:MAX_EXPLAINED].tolist()]
    drops = []
    for text, prediction in zip(sample, model.predict(sample, explain=True, member=member), strict=True):
        best, document = prediction.suggestions[0], tokenize(text, model.language)
        heaviest = [(keyword.start, keyword.end) for keyword in best.keywords[:DELETED]]
        drawn = [
            (document.starts[i], document.ends[i])
            for i in random.permutation(len(document.words))[:DELETED].tolist()
        ]
        after = model.probabilities([erase(text, sorted(spans)) for spans in (heaviest, drawn)], member)
        drops.append(best.probability - after[:, model.labels.index(best.label)])
    keyword_drop, random_drop = np.mean(drops, axis=0)
    return {"texts": len(sample), "drop": float(keyword_drop), "random_drop": float(random_drop)}

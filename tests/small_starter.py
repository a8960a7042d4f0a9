"""A few of the starter's examples, for tests that need a trained model and are not about how good it is."""

from collections import Counter

from classifier.starter import examples as all_examples

EACH = 30


def examples():
    seen = Counter()

    def is_among_first(example):
        seen[example.label] += 1
        return seen[example.label] <= EACH

    return list(filter(is_among_first, all_examples()))

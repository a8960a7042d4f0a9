"""Near-duplicates: texts that share most of their word bigrams."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sklearn.feature_extraction.text import HashingVectorizer

from classifier.text.folding import fold

MIN_COSINE = 0.7
BLOCK = 100


def find_near_duplicates(texts: Sequence[str], wanted: Sequence[int]) -> Iterator[set[int]]:
    """For each wanted index, the indexes of the other texts that are nearly the same."""
    if not wanted:
        return
    vectors = HashingVectorizer(analyzer=_bigrams, binary=True, n_features=2**22, dtype="float32").transform(texts)
    columns = vectors.T.tocsr()
    for start in range(0, len(wanted), BLOCK):
        block = wanted[start : start + BLOCK]
        for index, row in zip(block, (vectors[block] @ columns) >= MIN_COSINE, strict=True):
            yield set(row.indices.tolist()) - {index}


def _bigrams(text: str) -> list[str]:
    return [" ".join(pair) for pair in pairwise(["", *re.findall(r"\w+", fold(text)), ""])]

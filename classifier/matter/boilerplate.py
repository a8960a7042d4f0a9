"""An office's own boilerplate: runs of words that its texts repeat, whatever their subject.

Runs, unlike whole lines, are still recognised when a line is wrapped elsewhere or a name is filled in.
"""

from collections import defaultdict
from collections.abc import Sequence, Set
from itertools import accumulate, pairwise
from struct import pack
from zlib import crc32

import numpy as np

from classifier.data import Example
from classifier.matter.passages import Passage, passages

RUN = 8  # words. Shorter runs, such as "minha mãe tem 80 anos e", are repeated by chance
MIN_TEXTS, MIN_LABELS = 10, 3  # a campaign repeats a text too, but under one label
MIN_SHARE = 0.7  # of a passage's words


def learn(examples: Sequence[Example]) -> frozenset[int]:
    """The hashes of the runs that many different texts share."""
    by_label = defaultdict(list)
    for text, label in {example.text: example.label for example in examples}.items():
        by_label[label].append(np.fromiter(set(_runs(passages(text))), np.uint32))
    if len(by_label) < MIN_LABELS:
        return frozenset()
    runs = [np.concatenate(texts) for texts in by_label.values()]
    hashes, texts = np.unique(np.concatenate(runs), return_counts=True)
    _, labels = np.unique(np.concatenate([np.unique(each) for each in runs]), return_counts=True)
    return frozenset(hashes[(texts >= MIN_TEXTS) & (labels >= MIN_LABELS)].tolist())


def repeated(found: Sequence[Passage], known: Set[int]) -> list[int]:
    """The indexes of those of a text's passages that known runs mostly cover."""
    if not known or known.isdisjoint(runs := _runs(found)):
        return []
    covered = bytearray(len(runs) + RUN - 1)
    for position, run in enumerate(runs):
        if run in known:
            covered[position : position + RUN] = [1] * RUN
    edges = pairwise(accumulate((len(passage.words) for passage in found), initial=0))
    return [n for n, (start, end) in enumerate(edges) if sum(covered[start:end]) > MIN_SHARE * (end - start)]


def _runs(found: Sequence[Passage]) -> list[int]:
    words = [word[0] for passage in found for word in passage.words]
    packed = pack(f"<{len(words)}I", *words)
    return [crc32(packed[start : start + 4 * RUN]) for start in range(0, 4 * (len(words) - RUN + 1), 4)]

"""Cutting a text into passages, so that one alarming line is not drowned by a page of ordinary ones."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

Span = tuple[int, int]

MAX_WORDS = 80
# Many people write without punctuation, so a sentence also ends after a quarter of a passage.
_SENTENCE = re.compile(rf"(?:\S{{1,60}}+(?<![.!?;])[^\S\n]*+){{,{MAX_WORDS // 4}}}\S{{,60}}")


def passages(text: str) -> list[Span]:
    """Each sentence alone, and runs of sentences that overlap by half. A short text is one such run."""
    found = [(match.start(), match[0].rstrip()) for match in _SENTENCE.finditer(text) if match[0]]
    sentences = [(start, start + len(sentence)) for start, sentence in found]
    words_before = [0, *accumulate(len(sentence.split()) for _, sentence in found)]
    runs = []
    first = stop = 0
    while stop < len(sentences):
        stop = bisect_right(words_before, words_before[first] + MAX_WORDS) - 1
        runs.append((sentences[first][0], sentences[stop - 1][1]))
        first = bisect_left(words_before, words_before[first] + MAX_WORDS // 2)
    return list(dict.fromkeys(runs + sentences))

"""Cutting a text into passages, so that one alarming line is not drowned by a page of ordinary ones."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

MAX_WORDS = 80
# Many people write without punctuation, so a sentence also ends after a quarter of a passage.
_SENTENCE = re.compile(rf"(?=\S)(?:\S{{1,60}}+(?<![.!?;])[^\S\n]*+){{,{MAX_WORDS // 4}}}\S{{,60}}")


class Passage(NamedTuple):
    start: int
    end: int
    lone: bool  # one sentence, without its neighbours


def passages(text: str) -> list[Passage]:
    """Runs of sentences that overlap by half, then each sentence alone. A short text is one such run."""
    found = [(match.start(), match[0].rstrip()) for match in _SENTENCE.finditer(text)] or [(0, "")]
    sentences = [Passage(start, start + len(sentence), lone=True) for start, sentence in found]
    words_before = [0, *accumulate(len(sentence.split()) for _, sentence in found)]
    runs = []
    first = stop = 0
    while stop < len(sentences):
        stop = bisect_right(words_before, words_before[first] + MAX_WORDS) - 1
        runs.append(Passage(sentences[first].start, sentences[stop - 1].end, lone=False))
        first = bisect_left(words_before, words_before[first] + MAX_WORDS // 2)
    return runs + sentences if len(sentences) > 1 else runs

"""Cutting a text into passages, so that one alarming line is not drowned by a page of ordinary ones."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, batched, pairwise
from math import ceil
from typing import NamedTuple

RUN_WORDS = 80
SENTENCE_WORDS = 32  # many people write without punctuation, so a longer sentence is cut into equal parts

_BOUNDARY = re.compile(
    r"""(?: (?<=[.!?;])\s
      | \n(?:(?<![^\n]{50}\n)|(?![>\ ]{0,4}[a-zà-ú]))  # unless a long line was only wrapped
    ) (?!\s{0,40}(?i:sim)\b)  # an answer stays with its question""",
    re.VERBOSE,
)
_WORD = re.compile(r"\S{1,60}")


class Sentence(NamedTuple):
    start: int
    end: int
    words: int
    paragraph: int  # where its paragraph starts


def sentences(text: str) -> Iterator[Sentence]:
    paragraph = previous = 0
    for start, end in pairwise([0, *(boundary.end() for boundary in _BOUNDARY.finditer(text)), len(text)]):
        if words := list(_WORD.finditer(text, start, end)):
            if "\n" in text[previous : words[0].start()]:
                paragraph = start
            previous = words[-1].end()
            size = ceil(len(words) / ceil(len(words) / SENTENCE_WORDS))
            for part in batched(words, size, strict=False):
                yield Sentence(part[0].start(), part[-1].end(), len(part), paragraph)


def runs(lengths: Sequence[int]) -> Iterator[slice]:
    """Runs of sentences of those lengths, which overlap by half. A short text is one run."""
    words_before = [0, *accumulate(lengths)]
    first = stop = 0
    while stop < len(lengths):
        stop = bisect_right(words_before, words_before[first] + RUN_WORDS) - 1
        yield slice(first, stop)
        first = bisect_left(words_before, words_before[first] + RUN_WORDS // 2)

"""Cutting a document into passages (lines, sentences and form answers), and hashing each one's terms.

It uses neither the models' tokeniser nor masking, so that it is quick, and light enough for a web process.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from classifier.text.folding import fold
from classifier.text.memo import Memo

BUCKETS = 2**18
STEM, ENDING = 5, 3  # letters
MIN_WIDTH, MAX_WIDTH = 45, 130  # characters, of a line that may have been wrapped
MIN_FULL_LINES = 3  # from which a text is taken to be wrapped at its longest line's width

_WORD = re.compile(r"[^\W\d_]+|\d+(?:[.,:/-]\d+)*")
_LINE = re.compile(r"[^\s>][^\n]*")  # without the marks that quote it
_BOUNDARY = re.compile(
    r"""[.!?;:\t|](?:
      (?<=[.!?;])(?<!\b\w\.)(?<!\b\w\w\.)(?<!\b(?i:art|dra|sra|inc|fls)\.)(?<!(?i:exm|ilm)[oa]\.)["”)]?\s[\s>]*
    | (?<=[a-zà-ú]{3}[.!?])(?=[A-ZÀ-Ú][a-zà-ú ])
    | (?P<field>(?<=:)\s[\s>]*(?=(?:\S{1,40}\s{1,9}){2}\S) | (?<=\t)\s* | (?<=\s\|)\s+)
    )""",
    re.VERBOSE,
)
# Speech and hurried writing have no full stops, so a long stretch without one is cut into even parts.
MAX_WORDS, PART_WORDS = 36, 12
_PART = re.compile(rf"(?:\S++\s*+){{1,{PART_WORDS}}}")


class Passage(NamedTuple):
    start: int
    end: int
    words: list[tuple[int, ...]]  # each as its hashes: see `_hashes`
    opens_line: bool  # or a form's field


def passages(text: str) -> list[Passage]:
    found = []
    for start, end in _lines(text):
        for first, last, opens in _sentences(text, start, end):
            if content := text[first:last].rstrip(" >|\t\r\n"):
                words = list(chain.from_iterable(map(_hashes.__getitem__, content.split())))
                found.append(Passage(first, first + len(content), words, opens))
    return found


def scores(found: Iterable[Passage], weights: np.ndarray) -> list[float]:
    """Each passage's terms' weights, summed, over the root of their number."""
    weight = weights.data.__getitem__  # several times faster than indexing the array
    return [sum(map(weight, terms)) / len(terms) ** 0.5 for terms in map(buckets, found)]


def buckets(passage: Passage) -> set[int]:
    """Those of its words, stems, endings and word pairs. Saved models depend on them."""
    ids = [0, *[word[0] for word in passage.words], 1]
    return {*[(40_503 * a + b + 1) % BUCKETS for a, b in pairwise(ids)], *chain.from_iterable(passage.words)}


@Memo
def _hashes(token: str) -> tuple[tuple[int, ...], ...]:
    """For each word in a run of non-space characters, its own bucket, and then its stem's and its ending's."""
    found = []
    for word in _WORD.findall(fold(token)):
        word = "0" if word[0].isdigit() else word
        terms = [word, f"{word[:STEM]}-", f"-{word[-ENDING:]}"][: 1 + (len(word) >= STEM) + (len(word) > STEM)]
        found.append(tuple(crc32(term.encode()) % BUCKETS for term in terms))
    return tuple(found)


def _lines(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the lines as they were written, before a PDF or an e-mail wrapped them."""
    lines = [(match.start(), match[0].rstrip()) for match in _LINE.finditer(text)]
    widths = [len(line) for _, line in lines if MIN_WIDTH <= len(line) <= MAX_WIDTH]
    width = max(widths, default=0)
    if sum(each > 0.85 * width for each in widths) < MIN_FULL_LINES:
        width = len(text)
    opened = None
    for (start, line), (next_start, following) in pairwise([*lines, (len(text), "")]):
        opened, end = start if opened is None else opened, start + len(line)
        may_be_wrapped = (
            following and MIN_WIDTH <= len(line) <= MAX_WIDTH and text.count("\n", end, next_start) == 1
        )
        goes_on = following[:1].islower() and line[-1] not in ".!?:;"
        if not (may_be_wrapped and (goes_on or len(line) + len(following.partition(" ")[0]) >= width)):
            yield opened, end
            opened = None


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
    """The spans of one line's sentences and fields, and whether each opens a line or a field."""
    cuts = [(match.end(), match["field"] is not None) for match in _BOUNDARY.finditer(text, start, end)]
    for (first, opens), (last, _) in pairwise([(start, True), *cuts, (end, True)]):
        if text.count(" ", first, last) < MAX_WORDS:
            yield first, last, opens
        else:
            for part in _PART.finditer(text, first, last):
                yield *part.span(), opens and part.start() == first

"""Cutting a document into passages (lines, sentences and form answers), and hashing each one's terms."""

import re
from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from classifier.text.tokens import Document

BUCKETS = 2**18
STEM, ENDING = 5, 3  # letters
_BOUNDARY = re.compile(
    r"""
    (?=\s)(?:
      (?<=[^\n]{50}[^\n.!?:;])\n(?![>\ ]{0,9}[a-zà-ú])  # a long line, unless it was only wrapped
    | (?<![^\n]{50}[^\n.!?:;])\n                        # any other line
    | (?<=[.!?;])(?<!\b\w\.)(?<!\b\w\w\.)(?<!\b(?i:art|dra|sra|inc|fls)\.)(?<!(?i:exm|ilm)[oa]\.)
      [^\S\n]                                           # a sentence
    | (?<=:)[^\S\n](?=(?:\S{1,40}[^\S\n]){5})           # a label before a long answer
    )""",
    re.VERBOSE,
)


class Passage(NamedTuple):
    start: int
    end: int
    text: str
    words: list[str]  # without identifiers


def passages(text: str, document: Document) -> list[Passage]:
    """`document` is the tokenised `text`."""
    found = []
    for start, end in pairwise([0, *(match.end() for match in _BOUNDARY.finditer(text)), len(text)]):
        if content := text[start:end].strip():
            start = text.index(content[0], start)
            words = document.words[bisect_left(document.starts, start) : bisect_left(document.starts, end)]
            found.append(Passage(start, start + len(content), content, words))
    return found


def buckets(words: list[str]) -> list[int]:
    """The hashes of the distinct words, stems, endings and word pairs. Saved models depend on them."""
    terms = {
        *words,
        *(f"{word[:STEM]}-" for word in words if len(word) >= STEM),
        *(f"-{word[-ENDING:]}" for word in words if len(word) > STEM),
        *map(" ".join, pairwise(["^", *words, "$"])),
    }
    return sorted(crc32(term.encode()) % BUCKETS for term in terms)

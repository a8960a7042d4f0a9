"""Splitting a text into normalised words that remember where they came from.

This is the paper's "simple" preprocessing (tokens, lower case, URL, numerals as zero), with accents folded and
personal identifiers blanked out first. Everything that a model sees passes through here.
"""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import accumulate, islice, pairwise
from threading import Lock

import numpy as np
import rjieba
import spacy

from classifier.data import LANGUAGES, Spans
from classifier.errors import ClassifierError
from classifier.text.masking import blank
from classifier.text.memo import Memo
from classifier.text.spans import complement, erase

URL, NUMBER = "URL", "0"

# spaCy's affix rules take quadratic time on a long run without spaces, so such runs are cut.
CHUNK = re.compile(r"(\S{1,200})")
UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
DIGITS = re.compile(r"\d+(?:[.,:/-]\d+)*")
JOINED_WORDS = re.compile(r"[,;:.!?/()\"]+")
SPACY_LOCK = Lock()


@dataclass(frozen=True, slots=True)
class Document:
    """`text` is the original with its identifiers blanked, so offsets hold for both."""

    text: str
    words: list[str]
    starts: Sequence[int]
    ends: Sequence[int]
    embedding: np.ndarray | None = None  # the encoder's vector
    word_embeddings: np.ndarray | None = None  # each word's part of that vector, to explain it

    def without(self, positions: Collection[int]) -> Document:
        """The document as if those words had never been written."""
        kept = [i for i in range(len(self.words)) if i not in positions]
        text = erase(self.text, [(self.starts[i], self.ends[i]) for i in sorted(positions)])
        words = [self.words[i] for i in kept]
        return Document(text, words, [self.starts[i] for i in kept], [self.ends[i] for i in kept])

    def within(self, spans: Spans) -> Document:
        """The document with everything outside those spans blanked."""
        if not (outside := complement(spans, len(self.text))):
            return self
        kept = [i for span in spans for i in range(*(bisect_left(self.starts, offset) for offset in span))]
        starts, ends = (array("i", [offsets[i] for i in kept]) for offsets in (self.starts, self.ends))
        return Document(erase(self.text, outside), [self.words[i] for i in kept], starts, ends)


def tokenize(text: str, language: str) -> Document:
    if language not in LANGUAGES:
        raise ClassifierError(f"Unknown language {language!r}. Choose one of {', '.join(LANGUAGES)}.")
    text = blank(UNPRINTABLE.sub(" ", text))
    if language == "zh":
        found = [(word, start, end) for token, start, end in rjieba.tokenize(text) if (word := normalise(token))]
    else:
        pieces = CHUNK.split(text)  # spaces and chunks, by turns
        offsets = islice(accumulate(map(len, pieces[:-1])), 0, None, 2)
        chunks = zip(offsets, map(_SPLIT[language].__getitem__, pieces[1::2]), strict=True)
        found = [(word, at + start, at + end) for at, words in chunks for word, start, end in words]
    words, starts, ends = zip(*found, strict=True) if found else ((), (), ())
    return Document(text, list(words), array("i", starts), array("i", ends))


@lru_cache(maxsize=100_000)
def normalise(token: str) -> str:
    """The form that models see, or "" for punctuation, spaces and emoji."""
    if not any(character.isalnum() for character in token):
        return ""
    letters = unicodedata.normalize("NFKD", token).casefold()
    word = "".join(c for c in letters if not c.isspace() and unicodedata.category(c) not in ("Mn", "Cf"))
    return DIGITS.sub(NUMBER, word)


@cache
def stop_words(language: str) -> frozenset[str]:
    """Numbers and the shortest stop words. spaCy's longer ones include the likes of "conselho"."""
    longest = 1 if language == "zh" else 3
    listed = spacy.util.get_lang_class(language).Defaults.stop_words
    return frozenset({NUMBER, "para", *(normalise(word) for word in listed if len(word) <= longest)})


def _split(chunk: str, language: str) -> tuple[tuple[str, int, int], ...]:
    """The words of one run of non-space characters."""
    opened = chunk.lstrip('("“')
    if (bare := opened.rstrip(',.;:!?)"”')).isalpha():  # spaCy is slow, and would find the same
        start = len(chunk) - len(opened)
        return ((normalise(bare), start, start + len(bare)),)
    nlp = _pipeline(language)
    words = []
    # Without a memory zone, spaCy keeps every string that a worker ever saw.
    with SPACY_LOCK, nlp.memory_zone():
        for token in nlp.tokenizer(chunk):
            if token.lower_.startswith(("http://", "https://", "www.")):
                words.append((URL, token.idx, token.idx + len(token)))
                continue
            # People leave out the space after punctuation: "remédio.ele", "água/esgoto".
            cuts = [] if token.like_num else [i for m in JOINED_WORDS.finditer(token.text) for i in m.span()]
            for start, end in pairwise([0, *cuts, len(token)]):
                if word := normalise(token.text[start:end]):
                    words.append((word, token.idx + start, token.idx + end))
    return tuple(words)


_SPLIT = {language: Memo(partial(_split, language=language)) for language in LANGUAGES}


@cache
def _pipeline(language: str) -> spacy.Language:
    return spacy.blank(language)

"""The words and names by which two reports of one fact resemble each other, each weighted by its rarity.

Rarity comes from bundled texts and not from the office's, so forty reports of one street keep its name rare, and
no secret petition changes another's score.
"""

import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np
import Stemmer

from classifier import starter
from classifier.text.folding import fold
from classifier.text.masking.lexicon import read_list
from classifier.text.masking.words import GRAMMAR, PARTICLES, word_set
from classifier.text.memo import Memo

# `key` is a hash of the stems. `weight` is the rarity above COMMON, in tenths.
TERM = np.dtype([("key", "<u4"), ("weight", "u1"), ("is_name", "?")])
MAX_TERMS = 100  # the names, and the rarest of the others
MAX_CHARACTERS = 4000
STEM_LETTERS = 6  # at most, which also forgives a misspelt ending
COMMON, RAREST, RAREST_PAIR = 3.5, 10.0, 9.0  # -log of the share of petitions that have a term
WORDS_A_PETITION = 30
GENERIC_SHARE = 0.002

_TOKEN = re.compile(r"[^\W_]{1,40}|[.!?:\n•]")
# Written with a capital, but naming nothing in particular: water companies, banks, "Escola Municipal".
_GENERIC = (
    read_list("not_names")
    | read_list("namesakes")
    | word_set(
        """municipal estadual federal regional publico publica prefeitura secretaria camara policia militar civil
        guarda conselho tutelar posto unidade basica saude educacao centro rua avenida dr dra sr sra"""
    )
)
_BEFORE_A_NAME = word_set("bairro vila jardim conjunto residencial loteamento distrito")


type Stems = tuple[str, ...]  # of one word, or of two neighbours


def terms_of(text: str, ignored: str = "") -> np.ndarray:
    """An array of TERM, sorted by key. The words of `ignored` are left out."""
    skipped = {_stems[word] for word in _TOKEN.findall(ignored)}
    found: dict[int, tuple[int, int, bool]] = {}
    for stems, is_name, _span in _phrases(text):
        weight = _rarity().get(stems, RAREST if len(stems) == 1 else RAREST_PAIR) - COMMON
        if weight > 0 and not skipped.issuperset(stems):
            key = _key(stems)
            found[key] = key, round(10 * weight), is_name or (key in found and found[key][2])
    rarest = sorted(found.values(), key=lambda term: (not term[2], -term[1]))[:MAX_TERMS]
    return np.array(sorted(rarest), TERM)


class SharedWords:
    """A text's own words for the terms that it shares with others. It needs no word frequencies."""

    def __init__(self, text: str, terms: bytes) -> None:
        self._terms = np.frombuffer(terms, TERM)
        self._words = {_key(stems): text[start:end] for stems, _is_name, (start, end) in _phrases(text)}

    def of(self, terms: bytes, count: int = 4) -> list[str]:
        """Names first, and then the rarest."""
        other = np.frombuffer(terms, TERM)
        _keys, here, there = np.intersect1d(self._terms["key"], other["key"], True, return_indices=True)
        shared = [
            (is_name or also, weight, len(self._words[key]), self._words[key])
            for (key, weight, is_name), also in zip(
                self._terms[here].tolist(), other["is_name"][there], strict=True
            )
            if key in self._words
        ]
        words = [word for *_rank, word in sorted(shared, reverse=True)]
        whole = (word for word in words if not any(word != each and word in each for each in words))
        return list(islice(whole, count))


def _phrases(text: str) -> Iterator[tuple[Stems, bool, tuple[int, int]]]:
    """Each word and each pair of neighbours: its stems, whether it is written as a name, and its span."""
    previous: re.Match[str] | None = None
    opens_sentence, is_cased = True, not text.isupper()
    for match in _TOKEN.finditer(text, 0, MAX_CHARACTERS):
        token, folded = match[0], fold(match[0])
        if token.isalnum() and folded not in GRAMMAR and folded not in PARTICLES:
            is_proper = is_cased and token[0].isupper() and not opens_sentence
            is_announced = previous is not None and fold(previous[0]) in _BEFORE_A_NAME
            is_name = (is_proper or is_announced) and folded not in _GENERIC
            yield (_stems[token],), is_name, match.span()
            if previous:
                yield (_stems[previous[0]], _stems[token]), is_name, (previous.start(), match.end())
            previous = match
        elif folded not in PARTICLES:  # which join the words of "Rio do Meio"
            previous = None
        opens_sentence = not token.isalnum()


def _key(stems: Stems) -> int:
    return zlib.crc32(" ".join(stems).encode(errors="replace"))


def _stem(word: str) -> str:
    # A stemmer object must not be shared between threads, and making one is cheap.
    return Stemmer.Stemmer("portuguese", 0).stemWord(fold(word))[:STEM_LETTERS]


_stems = Memo(_stem)


@cache
def _rarity() -> dict[Stems, float]:
    """By a word's share of the starter's petitions, or of Portuguese at large if that is greater."""
    import wordfreq  # here, so that importing the package stays quick

    texts = [example.text for example in (*starter.petitions(), *starter.harder_petitions())]
    counts = Counter(stems for text in texts for stems in {phrase[0] for phrase in _phrases(text)})
    general: dict[Stems, float] = defaultdict(float)
    for word, rate in wordfreq.get_frequency_dict("pt", "small").items():
        general[_stem(word),] += rate * WORDS_A_PETITION
    for word in _GENERIC:  # which an office sees far more often than either would say
        general[(_stem(word),)] += GENERIC_SHARE
    shares = {stems: max(counts[stems] / len(texts), general[stems]) for stems in counts.keys() | general.keys()}
    return {stems: -math.log(share) for stems, share in shares.items() if counts[stems] > 1 or general[stems]}

"""Sublinear TF-IDF over words, word pairs and character n-grams, which remembers the word behind each term.

Terms are kept as hashes, so a model's files do not spell out the phrases that it learned from.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self
from zlib import crc32

import numpy as np
from scipy import sparse

from classifier.features.opening import emphasis

# Words and pairs, and character n-grams, are normalised apart and then weighed so.
BLOCKS = np.array([0.6, 0.8], np.float32)
CHARACTER_SIZES = {"pt": (3, 4, 5), "en": (3, 4, 5), "zh": (1, 2, 3)}
MAX_TERMS = 150_000
# With fewer texts than this, even a term that only one of them has is worth keeping.
FEW_TEXTS = 3_000
PAIR = 1_000_003


@dataclass(frozen=True)
class NGrams:
    terms: np.ndarray  # sorted hashes; the lowest bit is the block
    idf: np.ndarray
    language: str
    opening: float  # the first word's bonus

    @classmethod
    def fit(cls, texts: Sequence[list[str]], weights: np.ndarray, language: str, opening: float) -> Self:
        terms = np.empty(0, np.int64)
        counts: np.ndarray = np.empty(0)
        # In separate steps, here and below: mypy takes a minute over numpy calls that are nested three deep.
        copies: np.ndarray = np.maximum(weights, 1)
        for start in range(0, len(texts), 5_000):
            found = [np.unique(_terms(words, language)[0]) for words in texts[start : start + 5_000]]
            added = np.repeat(copies[start : start + 5_000], [len(each) for each in found])
            terms, places = np.unique(np.concatenate([terms, *found]), return_inverse=True)
            counts = np.bincount(places, np.concatenate([counts, added]))
        commonest = np.argsort(-counts, kind="stable")[:MAX_TERMS]
        least = 1 if len(texts) < FEW_TEXTS else min(2, counts.max())
        kept = np.sort(commonest[counts[commonest] >= least])
        rarity: np.ndarray = (1 + copies.sum()) / (1 + counts[kept])
        idf = 1 + np.log(rarity)
        return cls(terms[kept], idf.astype(np.float32), language, opening)

    def transform(self, texts: Sequence[list[str]]) -> sparse.csr_matrix:
        """(texts, terms)"""
        columns, values = zip(*(self._weigh(words)[:2] for words in texts), strict=True)
        ends = np.cumsum([0, *map(len, columns)])
        return sparse.csr_matrix(
            (np.concatenate(values), np.concatenate(columns), ends), (len(texts), len(self.terms))
        )

    def by_word(self, words: list[str]) -> sparse.csr_matrix:
        """(words, terms): a text's row, shared out among its words."""
        columns, values, found, positions, shares = self._weigh(words)
        return sparse.csr_matrix(
            (values[found] * shares, (positions, columns[found])), (len(words), len(self.terms))
        )

    def _weigh(self, words: list[str]) -> tuple[np.ndarray, ...]:
        """The known terms' columns and values, then each occurrence's term, word and share of the value."""
        terms, positions, amounts = _terms(words, self.language)
        terms, found = np.unique(terms, return_inverse=True)
        columns = np.searchsorted(self.terms, terms).clip(max=len(self.terms) - 1)
        known = self.terms[columns] == terms
        amounts = amounts * emphasis(positions, self.opening)
        counts = np.bincount(found, amounts)
        columns, blocks = columns[known], terms[known] & 1
        values = (1 + np.log(counts[known])) * self.idf[columns]
        squares = np.bincount(blocks, values**2)
        norms = np.sqrt(squares)
        values *= BLOCKS[blocks] / norms[blocks]
        kept = known[found]
        shares = (amounts / counts[found])[kept]
        return (
            columns.astype(np.int32),
            values.astype(np.float32),
            (known.cumsum() - 1)[found[kept]],
            positions[kept],
            shares,
        )


def _terms(words: list[str], language: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each occurrence's hash, word and amount. A pair's two words have half of it each."""
    own = [_word_terms(word, language) for word in words]
    whole = np.array([terms[0] for terms in own], np.int64)
    pairs = whole[:-1] * PAIR + whole[1:]
    places = np.arange(len(words))
    singles = np.repeat(places, np.array([len(terms) for terms in own], int))
    amounts = np.repeat([1.0, 0.5], [len(singles), 2 * len(pairs)])
    return np.concatenate([*own, pairs, pairs]), np.concatenate([singles, places[:-1], places[1:]]), amounts


@lru_cache(maxsize=100_000)
def _word_terms(word: str, language: str) -> np.ndarray:
    padded = word if language == "zh" else f" {word} "
    grams = [padded[i : i + size] for size in CHARACTER_SIZES[language] for i in range(len(padded) - size + 1)]
    return np.array([2 * crc32(word.encode()), *(2 * crc32(gram.encode()) + 1 for gram in grams)], np.int64)

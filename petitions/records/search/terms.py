"""From text to search terms. It is done here because the two databases would each do it differently."""

import re
import sys
import unicodedata
from itertools import chain

import Stemmer

from petitions.ml.text import fold

_WORD = re.compile(r"\d+(?:[./-]\d+)*|[^\W\d_]+")
_STOP_WORDS = frozenset(
    "a ao aos as com da das de do dos e em na nas no nos o os ou para pela pelo por que se um uma".split()  # noqa: SIM905
)
# The stemmer relies on accents for these plurals, and the accents are gone by then.
_PLURALS = {"oes": "ao", "aes": "ao", "aos": "ao", "ais": "al", "eis": "el", "ns": "m"}
_MAX_TERM = 40
_REMEMBERED = 200_000


def terms_in(text: str) -> list[str]:
    """The distinct terms, in order of appearance."""
    return list(dict.fromkeys(chain.from_iterable(map(_known.__getitem__, text.split()))))


class _Pieces(dict[str, tuple[str, ...]]):
    """The terms of what stands between spaces, worked out on first sight. Imports depend on its speed."""

    def __missing__(self, piece: str) -> tuple[str, ...]:
        words = _WORD.findall(unicodedata.normalize("NFC", piece))
        terms = tuple(sys.intern(term) for term in map(_term, words) if term)
        if len(self) >= _REMEMBERED:
            self.clear()
        if len(piece) <= _MAX_TERM:
            self[piece] = terms
        return terms


_known = _Pieces()


def _term(word: str) -> str:
    word = "".join(filter(str.isalnum, fold(word[:_MAX_TERM])))  # 123.456.789-09 is 12345678909
    if word in _STOP_WORDS:
        return ""
    for plural, singular in _PLURALS.items():
        if word.endswith(plural) and len(word) > len(plural):
            word = word.removesuffix(plural) + singular
            break
    # A stemmer object must not be shared between threads, and making one is cheap.
    return Stemmer.Stemmer("portuguese", 0).stemWord(word)

"""A text cut into words and signs, each with what the lexicon says about it."""

import re
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from classifier.text.folding import fold
from classifier.text.masking.lexicon import Kind, lexicon, read_list
from classifier.text.memo import Memo


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_CAPITAL, _SMALL, _UNSEEN = "A-ZÀ-ÖØ-Þ", "a-zªºß-öø-ɏ\ufb00-\ufb04", "\u0300-\u036f\u00ad\u200b"
# A capital after a small letter begins a word, as in "OdeteBrandalise.pdf". An underscore is a space.
_PREFIX = "(?:[DdOo]['’]|Ma?c(?=[A-Z]))?"
_WORD = rf"{_PREFIX}(?:[{_CAPITAL}][{_CAPITAL}{_UNSEEN}]{{0,40}}|[{_SMALL}])[{_SMALL}{_UNSEEN}]{{0,40}}"
# Lengths are capped so that no cache entry is large; a longer run simply becomes several tokens.
_TOKEN = re.compile(rf"({_WORD}|\d{{1,40}}|[\n!-/:-@]|[^\s\d_{_CAPITAL}{_SMALL}{_UNSEEN}]{{1,40}})")
_ENGLISH = word_set("the and of to is was my with that it in i he she on")
_MARGIN = 4
GRAMMAR = read_list("grammar")
PARTICLES = word_set("de da do das dos di del dal dalla van von")


class Identifier(NamedTuple):
    start: int
    end: int
    kind: str  # the placeholder's text


class Word(NamedTuple):
    text: str  # folded
    kind: Kind
    title: bool  # "Silva"
    upper: bool  # "SILVA"
    foreign: int  # 1 for a sign of another language, -1 for a sign of Portuguese


@lru_cache(maxsize=100_000)
def describe(token: str) -> Word:
    folded = fold(token)
    bare = folded[2:] if folded[1:2] in ("'", "’") and folded[0] in "do" else folded  # "d'Ávila"
    upper = token.isupper()
    kind = lexicon().kind(bare)
    foreign = (folded in _ENGLISH or (not folded.isascii() and folded[0].isalpha())) - (folded in GRAMMAR)
    if not upper and token[:2].isupper() and token[:2].isalpha() and kind is not Kind.NAME:  # "UBSs", "CNPq"
        return Word(folded, Kind.OTHER, False, True, foreign)
    return Word(folded, kind, token[0].isupper() and not upper, upper, foreign)


_described = Memo(lambda chunk: tuple(map(describe, _TOKEN.findall(chunk))))


class Words(list[Word]):
    """The tokens of a text between margins of line breaks, so that looking a few tokens away is safe."""

    def __init__(self, text: str) -> None:
        self._text = text
        margin = [describe("\n")] * _MARGIN
        super().__init__([*margin, *chain.from_iterable(map(_described.__getitem__, text.split(" "))), *margin])

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """Return the span of the text that tokens `first` to `stop - 1` cover."""
        return self._ends[2 * (first - _MARGIN)], self._ends[2 * (stop - _MARGIN) - 1]

    def is_glued(self, index: int) -> bool:
        """Whether a token has no space on either side, like the dot in "odete.brandalise"."""
        at = 2 * (index - _MARGIN)
        return not (self._pieces[at] or self._pieces[at + 2])

    @cached_property
    def _pieces(self) -> list[str]:
        """The tokens, and what lies between them. Most texts name nobody, and never need this."""
        return _TOKEN.split(self._text)

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(map(len, self._pieces)))

    @cached_property
    def cased(self) -> bool:
        """Whether capitals mean anything: they don't in ALL CAPITALS or When Every Word Has One."""
        capitals = [
            word.title or word.upper
            for before, word in pairwise(self)
            if word.text in GRAMMAR and before.text not in ".!?\n"
        ]
        return 2 * sum(capitals) <= len(capitals)

    @cached_property
    def foreign(self) -> bool:
        """Whether this is English or in another script, where an unknown word is no sign of a name."""
        return sum([word.foreign for word in self]) > 0

    def capitalised(self, index: int) -> bool:
        """Whether the writer chose a capital here, rather than the start of a sentence asking for one."""
        return self[index].title and self[index - 1].text not in ".!?\n" and self.cased

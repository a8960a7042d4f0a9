"""A text cut into words and signs, each with what the lexicon says about it."""

import re
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from classifier.text.folding import fold
from classifier.text.masking.lexicon import Kind, lexicon, read_list


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_LETTER = "A-Za-zªºÀ-ÖØ-öø-ɏ\u0300-\u036f\u00ad\u200b\ufb00-\ufb04"
# Lengths are capped so that no cache entry is large; a longer run simply becomes several tokens.
_TOKEN = re.compile(rf"((?:[Dd]['’])?[{_LETTER}]{{1,40}}|\d{{1,40}}|[\n!-/:-@]|[^\s{_LETTER}\d]{{1,40}})")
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


@lru_cache(maxsize=100_000)
def _describe(token: str) -> Word:
    folded = fold(token)
    bare = folded[2:] if folded[1:2] in ("'", "’") and folded[0] == "d" else folded  # "d'Ávila"
    upper = token.isupper()
    return Word(folded, lexicon().kind(bare), token[0].isupper() and not upper, upper)


class Words(list[Word]):
    """The tokens of a text between margins of line breaks, so that looking a few tokens away is safe."""

    def __init__(self, text: str) -> None:
        self._pieces = _TOKEN.split(text)
        margin = [_describe("\n")] * _MARGIN
        super().__init__([*margin, *map(_describe, self._pieces[1::2]), *margin])

    def identifier(self, first: int, stop: int, kind: str) -> Identifier:
        """Return the span of the text that tokens `first` to `stop - 1` cover."""
        return Identifier(self._ends[2 * (first - _MARGIN)], self._ends[2 * (stop - _MARGIN) - 1], kind)

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(map(len, self._pieces)))

    @cached_property
    def cased(self) -> bool:
        """Whether capitals mean anything: they don't in ALL CAPITALS or When Every Word Has One."""
        grammar = [word for word in self if word.text in GRAMMAR]
        return 2 * sum(word.title or word.upper for word in grammar) <= len(grammar) + 1

    @cached_property
    def foreign(self) -> bool:
        """Whether this is English or in another script, where an unknown word is no sign of a name."""
        texts = [word.text for word in self]
        foreign = sum(text in _ENGLISH or (not text.isascii() and text[0].isalpha()) for text in texts)
        return foreign > sum(map(GRAMMAR.__contains__, texts))

    def capitalised(self, index: int) -> bool:
        """Whether the writer chose a capital here, rather than the start of a sentence asking for one."""
        return self[index].title and self[index - 1].text not in ".!?\n" and self.cased

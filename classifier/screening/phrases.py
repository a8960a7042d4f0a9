"""Phrase lists that an administrator can edit: whole words, `*` for any ending, `+` for two parts nearby."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from classifier.text.folding import fold, origins

NEAR = 8  # words that may stand between the two sides of a `+`
MIN_STEM = 3  # letters before a `*`; fewer would match most texts
MAX_LENGTH = 200

_WORD = re.compile(r"[^\W_]+")
# A hyphen at the end of a line may split one word (amea-çou) or join two (ex-marido), so both are tried.
_LINE_END_HYPHEN = re.compile(r"[-‐][^\S\n]*\n[^\S\n]*")
_WRAPPED_WORD = re.compile(rf"{_WORD.pattern}(?:{_LINE_END_HYPHEN.pattern}{_WORD.pattern})*")
_TERM = re.compile(r"[^\W_]+\*?")
_UNSUPPORTED = re.compile(r"[^\w\s*+'’.,!?-]|_")
_MISPLACED_STAR = re.compile(rf"(?<!\w{{{MIN_STEM}}})\*|\*\w")

Part = tuple[str, ...]  # consecutive folded words, each perhaps ending in `*`


def defaults() -> dict[str, list[str]]:
    """Return the lists that an office starts with."""
    folder = Path(__file__).with_name("lists")
    return {
        name: (folder / f"{name}.txt").read_text(encoding="utf-8").splitlines()
        for name in ("urgent", "domestic_violence", "child_harm")
    }


def _parse(phrase: str) -> list[Part]:
    """Raise ValueError, worded for the administrator, if the phrase is unusable."""
    if len(phrase) > MAX_LENGTH:
        raise ValueError(f"Uma expressão pode ter até {MAX_LENGTH} caracteres. Escreva uma por linha.")
    folded = fold(phrase)
    if sign := _UNSUPPORTED.search(folded):
        raise ValueError(f"“{phrase}”: o sinal {sign[0]} não é aceito. Use apenas palavras, * e +.")
    if _MISPLACED_STAR.search(folded):
        raise ValueError(f"“{phrase}”: use * só no fim de uma palavra, depois de {MIN_STEM} letras ou mais.")
    parts = [tuple(_TERM.findall(side)) for side in folded.split("+")]
    if len(parts) > 2:
        raise ValueError(f"“{phrase}”: use no máximo um + por linha.")
    if not all(parts):
        raise ValueError(f"“{phrase}”: escreva ao menos uma palavra, e uma de cada lado do +.")
    return parts


def _fits(term: str, word: str) -> bool:
    return word.startswith(term[:-1]) if term[-1] == "*" else word == term


def _first_occurrence(parts: list[Part], starts: dict[Part, set[int]]) -> tuple[int, int] | None:
    """A range of words. Two parts must stand close, in either order, without overlapping."""
    first, last = parts[0], parts[-1]
    if len(parts) == 1:
        return min(starts[first]), min(starts[first]) + len(first)
    if last not in starts:
        return None
    ranges = (
        (start, other + len(right))
        for left, right in ((first, last), (last, first))
        for start in starts[left]
        for other in range(start + len(left), start + len(left) + NEAR + 1)
        if other in starts[right]
    )
    return min(ranges, default=None)


class PhraseList:
    """Finds listed phrases in a text, in time linear in its length. Blank lines are ignored."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = [(phrase, _parse(phrase)) for phrase in phrases if phrase.strip()]
        self._phrases_starting_with: dict[Part, list[int]] = defaultdict(list)
        for index, (_, parts) in enumerate(self._phrases):
            self._phrases_starting_with[parts[0]].append(index)
        # A part is looked up by its longest word, usually its rarest, so most words of a text cost nothing.
        self._parts_by_anchor: dict[str, list[tuple[Part, int]]] = defaultdict(list)
        for part in {part for _, parts in self._phrases for part in parts}:
            anchor = max(part, key=len)
            self._parts_by_anchor[anchor].append((part, part.index(anchor)))
        self._longest_anchor = max(map(len, self._parts_by_anchor), default=0)
        self._candidates = lru_cache(maxsize=50_000)(self._parts_anchored_at)

    def find(self, text: str) -> str | None:
        """Return the first phrase of the list that the text contains, as it was listed."""
        return next(self.find_all(text), None)

    def find_all(self, text: str) -> Iterator[str]:
        return iter(dict.fromkeys(phrase for phrase, _ in self._matches(text)))

    def quote(self, text: str) -> str:
        """Return the text's own words that match the phrase which `find` returns, or "" if there is none."""
        for _, (pattern, first, stop) in self._matches(text):
            words, offsets = list(pattern.finditer(fold(text))), origins(text)
            return text[offsets[words[first].start()] : offsets[words[stop - 1].end()]]
        return ""

    def locate(self, words: list[str]) -> Iterator[tuple[int, str]]:
        """Where each phrase starts among folded words. For a list without `+`."""
        for part, starts in self._locate_parts(words).items():
            for index in self._phrases_starting_with[part]:
                yield from ((start, self._phrases[index][0]) for start in starts)

    def _matches(self, text: str) -> Iterator[tuple[str, tuple[re.Pattern[str], int, int]]]:
        """Each phrase found, with the pattern that split the text into words and its range among them."""
        folded = fold(text)
        readings = {_WORD: _WORD.findall(folded)}
        if _LINE_END_HYPHEN.search(folded):
            readings[_WRAPPED_WORD] = [_LINE_END_HYPHEN.sub("", word) for word in _WRAPPED_WORD.findall(folded)]
        for pattern, words in readings.items():
            starts = self._locate_parts(words)
            for index in sorted(i for part in starts for i in self._phrases_starting_with.get(part, ())):
                phrase, parts = self._phrases[index]
                if found := _first_occurrence(parts, starts):
                    yield phrase, (pattern, *found)

    def _locate_parts(self, words: list[str]) -> dict[Part, set[int]]:
        starts: dict[Part, set[int]] = defaultdict(set)
        for position, word in enumerate(words):
            for part, offset in self._candidates(word[: self._longest_anchor + 1]):
                start = position - offset
                if 0 <= start <= len(words) - len(part) and all(
                    map(_fits, part, words[start : start + len(part)], strict=True)
                ):
                    starts[part].add(start)
        return starts

    def _parts_anchored_at(self, word: str) -> tuple[tuple[Part, int], ...]:
        anchors = [word, *(f"{word[:end]}*" for end in range(MIN_STEM, len(word) + 1))]
        return tuple(entry for anchor in anchors for entry in self._parts_by_anchor.get(anchor, ()))

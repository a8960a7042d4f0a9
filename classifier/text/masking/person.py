"""One known person in a text: their name, however it is shortened or spelt, and their numbers and e-mails."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from classifier.text.folding import fold, original_spans
from classifier.text.masking import names
from classifier.text.masking.addresses import find_addresses
from classifier.text.masking.codes import DIGIT_WORDS, find_codes
from classifier.text.masking.lexicon import Kind, lexicon
from classifier.text.masking.words import GRAMMAR, PARTICLES, Word, Words

type Span = tuple[int, int]

# Spellings that sound alike: Luís and Luiz, Thaís and Taís, Mello and Melo.
_SOUNDS = [("ph", "f"), ("(?<![cln])h", ""), ("y", "i"), ("w", "v"), ("k", "c"), ("z|c(?=[ei])", "s"), ("m$", "n")]
_RARE = (Kind.UNKNOWN, Kind.NAME_LIKE)
_SIMILAR = 0.85  # from which a rare word is a slip in typing another
_GAP = r"[\W_]{0,5}"
_LOCAL_PHONE, _CPF_BODY = 8, 9  # digits


class Mention(NamedTuple):
    span: Span
    certain: bool  # not when the words are part of another person's name, or of a place's


class Name:
    def __init__(self, name: str) -> None:
        words = [word for word in Words(name) if len(word.text) > 1 and word.text not in PARTICLES]
        self.parts = [word for word in words if word.text[0].isalpha() and word.text not in GRAMMAR]
        self._sounds = [_sound(part.text) for part in self.parts]

    @property
    def is_full(self) -> bool:
        """Not just "Marcelo", nor "não informado"."""
        return len(self.parts) > 1 and any(part.kind in (Kind.NAME, Kind.NAME_LIKE) for part in self.parts)

    def place_of(self, word: Word) -> int | None:
        """Which part of the name this word is, if any."""
        if word.text in GRAMMAR:
            return None
        if (sound := _sound(word.text)) in self._sounds:
            return self._sounds.index(sound)
        if word.kind in _RARE and len(sound) > 6:
            for place, own in enumerate(self._sounds):
                if own[:2] == sound[:2] and SequenceMatcher(None, own, sound).ratio() > _SIMILAR:
                    return place
        return None

    def is_inside(self, token: str) -> bool:
        """Whether a user name such as "odetebrandalise" or "obrandalise77" is made of it."""
        inside = [part for part in self.parts if len(part.text) > 2 and part.text in token]
        if len(inside) > 1:
            return inside[0] is self.parts[0]
        return any(len(part.text) > 5 and not lexicon().is_everyday(part.text) for part in inside)


def find_mentions(words: Words, name: Name) -> list[Mention]:
    if not name.parts:
        return []
    addresses = list(find_addresses(words))
    mentions, shared, stop = [], set(), 0
    for index, word in enumerate(words):
        if index < stop:
            continue
        if name.place_of(word) is None:
            if len(word.text) > 6 and not lexicon().is_everyday(word.text) and name.is_inside(word.text):
                mentions.append(Mention(words.span(index, index + 1), word.kind is not Kind.NAME))
            continue
        own_end = _own_end(words, index, name)
        places = {name.place_of(each) for each in words[index:own_end]} - {None}
        if len(places) == 1 and _is_everyday_use(words, index):
            continue
        stop = max(names.run_end(words, index), names.run_end(words, own_end - 1))
        if names.is_law_or_saint(words, index):
            continue
        places |= {name.place_of(each) for each in words[index:stop]} - {None}
        whole = len(places) == len(name.parts)
        start, end = words.span(index, stop)
        another = _follows_given_name(words, index) or (not whole and _has_other_name(words[index:stop], name))
        place = any(each.start <= start < each.end for each in addresses) or (
            not (whole and len(places) > 1) and names.named_thing_end(words, index, stop) > 0
        )
        if another:
            shared |= places - {0}
        # After "João Silva", a bare "Silva" is him.
        mentions.append(Mention((start, end), not (another or place or places <= shared)))
    return mentions


def find_contacts(text: str, name: Name, identifiers: tuple[str, ...]) -> list[Span]:
    """The given numbers and e-mail addresses, and any address or profile that is made of the name."""
    known = fold(";".join(identifiers))
    patterns = [r"\s*".join(map(re.escape, address)) for address in re.findall(r"[\w.+-]*@[\w.-]*\w", known)]
    patterns += [each for number in re.findall(r"\d[\d .()-]{6,}\d", known) for each in _number_patterns(number)]
    folded = fold(text)
    matches = (match for pattern in patterns for match in re.finditer(pattern, folded))
    named = [
        (start, end)
        for start, end, kind in find_codes(text)
        if kind in ("E-MAIL", "PERFIL") and name.is_inside(fold(text[start:end]))
    ]
    return original_spans(text, (match.span() for match in matches)) + named


def _number_patterns(number: str) -> Iterator[str]:
    """A CPF with or without its check digits, and a phone with or without its prefixes, in digits or words."""
    digits = [f"(?:{digit}|{DIGIT_WORDS[int(digit)]})" for digit in re.findall(r"\d", number)]
    if len(digits) < _LOCAL_PHONE:
        return
    area = _GAP.join(digits[:-_LOCAL_PHONE][-3:][:2])
    prefixes = rf"(?:\+?55{_GAP})?(?:\(?0?{area}{_GAP})?" if area else ""
    for pattern in (
        rf"{_GAP.join(digits[:_CPF_BODY])}(?:{_GAP}{_GAP.join(digits[_CPF_BODY:])})?" if digits[9:] else "",
        rf"{prefixes}(?:(?:9|nove){_GAP})?{_GAP.join(digits[-_LOCAL_PHONE:])}",
    ):
        if pattern:
            yield rf"(?<!\d){pattern}(?!\d)"


@lru_cache(maxsize=100_000)
def _sound(word: str) -> str:
    for spelling, sound in _SOUNDS:
        word = re.sub(spelling, sound, word)
    return re.sub(r"(.)\1", r"\1", word)


def _own_end(words: Words, first: int, name: Name) -> int:
    """Return where the run of the person's own words ends. They come in the name's order, or in capitals."""
    end = first + 1
    while True:
        position = end + (words[end].text in PARTICLES or words[end].text == "-")
        place, previous = name.place_of(words[position]), name.place_of(words[end - 1]) or 0
        if place is None or (place <= previous and not words[position].title):
            return end
        end = position + 1


def _is_everyday_use(words: Words, index: int) -> bool:
    """Whether a word of the name, standing alone, has its common meaning: "cortaram a luz", "Socorro!"."""
    word = words[index]
    if word.kind is Kind.NAME or not lexicon().is_everyday(word.text):
        return False
    if word.text in names.GENERATIONS or words[index + 1].text == "!":
        return not names.follows_title(words, index)
    return not (
        (word.title and words.cased and not (words.capitalised(index - 1) and words[index - 1].kind is Kind.WORD))
        or names.follows_title(words, index)
        or (word.kind is Kind.GIVEN_OR_WORD and names.follows_role(words, index))
    )


def _follows_given_name(words: Words, index: int) -> bool:
    before = words[index - 1 - (words[index - 1].text in PARTICLES)]
    return before.kind in (Kind.NAME, Kind.NAME_LIKE) or (
        before.title and before.kind in (Kind.GIVEN_OR_WORD, Kind.SURNAME_OR_WORD)
    )


def _has_other_name(run: list[Word], name: Name) -> bool:
    return any(word.kind is not Kind.OTHER and name.place_of(word) is None for word in run)

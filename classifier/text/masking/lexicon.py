"""What a single folded word is likely to be, before its context is seen."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache
from itertools import chain
from pathlib import Path

from classifier.text.folding import fold


class Kind(Enum):
    NAME = auto()  # listed, and hardly ever anything else: "joao", "silva"
    GIVEN_OR_WORD = auto()  # "vitoria", "socorro"
    SURNAME_OR_WORD = auto()  # "campos", "machado"
    NAME_LIKE = auto()  # not a known word, and spelt like a name: "jucivaldo"
    UNKNOWN = auto()  # a rare name, a brand or a typing error
    WORD = auto()
    OTHER = auto()  # never part of a name: grammar words, medicines, institutions, numbers and signs


def read_list(name: str) -> frozenset[str]:
    """Return a bundled list's folded entries. Lines starting with # are comments; `_` joins words."""
    lines = (Path(__file__).with_name("lists") / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(fold(" ".join(line for line in lines if not line.startswith("#"))).split())


_FREQUENT, _ATTESTED = 9_000, 120_000  # ranks in wordfreq's list, which holds names as well as words
_NAME_ODDS = 4.0  # log odds from which spelling alone makes a name
# Endings of medicines, illnesses and derived words. The few names that share them are listed.
_WORD_ENDING = re.compile(
    r"(?:m?abe?|nibe|azol|pril|sartana?|statina|[mc]icina|cilina|oxacin[oa]|pam|zolam|olol|dipino|xetina|apina|pramina"
    r"|triptilina|idona|[sp]ona|formina|glutida|zina|gabalina|pentina|parina|xabana|profeno|vir|terol|diol|mida|zida"
    r"|ato|ite|ose|emia|oma|mente|(?:ia|na)lise|psia|iase|pausa|issim[oa]|ou|ao|oes|mos|eiro|inh[oa]s|ado|ada"
    r"|(?:ncia|mento|ista|agem|dora?|iv[oa]|ic[oa]|oria|dade|avel|ivel)s?)$"
)
# No name ends like this, so these are not names even with a capital, or after "Dr.".
_TECHNICAL_ENDING = re.compile(
    r"(?:log(?:ia|[oa])|terap(?:ia|euta)|iatr(?:ia|a)|gog(?:ia|[oa])|nomia|fobia|patia|plasia|tomia|scopia|grafia"
    r"|algia|plegia|demia|dontia|ismo|cultura|izar|[cs]ional|polis|landia)s?$"
)
_PREFIX = re.compile(
    r"(?:neuro|psico|agro|bio|eco|geo|multi|inter|hidro|auto|anti|micro|macro|semi|socio|tele|trans|pluri|afro"
    r"|infra|ultra|super|hiper|sub|des|peri|poli)"
)
_PLURALS = [
    ("", "s"),
    ("ar", "ares"),
    ("or", "ores"),
    ("iz", "izes"),
    ("al", "ais"),
    ("vel", "veis"),
    ("em", "ens"),
]
_VERB_ENDING = re.compile(
    r"(?:[aei](?:r(?:a[mo]?|e[im]|iam?|[ei]?mos)?|ndo|d[oa]s?|mos|ssem?|vam?|m|u)?|ou?|iam?|u?ei|iu)$"
)


class _Spelling:
    """Naive Bayes over letter trigrams: how much more a spelling suits a name than a word."""

    def __init__(self, names: Iterable[str], words: Iterable[str]) -> None:
        self._names = Counter(chain.from_iterable(map(self._trigrams, names)))
        self._words = Counter(chain.from_iterable(map(self._trigrams, words)))
        self._ratio = self._names.total() / self._words.total()

    def log_odds(self, word: str) -> float:
        return sum(
            math.log((self._names[gram] / self._ratio + 1) / (self._words[gram] + 1))
            for gram in self._trigrams(word)
        )

    @staticmethod
    def _trigrams(word: str) -> list[str]:
        padded = f"^{word}$"
        return [padded[start : start + 3] for start in range(len(word))]


class Lexicon:
    def __init__(self) -> None:
        import wordfreq  # here, so that importing the package stays quick

        ranked = list(chain.from_iterable(wordfreq.get_frequency_list("pt", "large")))[:_ATTESTED]
        ranked = fold("\n".join(ranked)).split("\n")
        names = read_list("given_names") | read_list("surnames")
        frequent = frozenset(ranked[:_FREQUENT])
        # Names travel between languages at much the same frequency; English words do not.
        portuguese = wordfreq.get_frequency_dict("pt", "large")
        english = wordfreq.get_frequency_dict("en", "small")
        self._words = frequent | {word for word, rate in english.items() if rate > 12 * portuguese.get(word, 0)}
        self._attested = frozenset(ranked)
        self._spelling = _Spelling(names, frequent - names)
        self._listed = {
            **dict.fromkeys(names, Kind.NAME),
            **dict.fromkeys(read_list("surnames_or_words"), Kind.SURNAME_OR_WORD),
            **dict.fromkeys(read_list("given_names_or_words"), Kind.GIVEN_OR_WORD),
            **dict.fromkeys(read_list("grammar") | read_list("not_names"), Kind.OTHER),
        }

    def kind(self, word: str) -> Kind:
        if word in self._listed:
            return self._listed[word]
        if len(word) < 3 or not (word.isascii() and word.isalpha()):
            return Kind.OTHER
        if _TECHNICAL_ENDING.search(word, 3):
            return Kind.OTHER
        if self.is_everyday(word) or _WORD_ENDING.search(word, 3) or self._is_compound(word):
            return Kind.WORD
        return Kind.NAME_LIKE if len(word) > 4 and self._spelling.log_odds(word) > _NAME_ODDS else Kind.UNKNOWN

    def is_everyday(self, word: str) -> bool:
        """Whether it has a common meaning, by better evidence than its ending."""
        if word in self._listed:
            return self._listed[word] is not Kind.NAME
        return word in self._words or self._inflects(word)

    def _is_compound(self, word: str) -> bool:
        """Whether it is a prefix and a word, like "neurodivergente"."""
        rest = word[prefix.end() :] if (prefix := _PREFIX.match(word)) else ""
        return len(rest) > 4 and self.kind(rest) is Kind.WORD

    def _inflects(self, word: str) -> bool:
        """Words have plurals or a gerund; names seldom do."""
        known = self._attested
        pairs = chain(_PLURALS, map(reversed, _PLURALS))
        if word in known and any(word.endswith(a) and word.removesuffix(a) + b in known for a, b in pairs):
            return True
        stems = (word[:end] for end in range(3, len(word)) if _VERB_ENDING.match(word, end))
        return any(
            f"{stem}{vowel}ndo" in known and f"{stem}{vowel}r" in known for stem in stems for vowel in "aei"
        )


lexicon = cache(Lexicon)

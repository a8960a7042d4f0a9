"""What the risk model sees of a passage: its words, their spelling, and the concepts that they express."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cache, lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from classifier.screening.passages import sentences
from classifier.screening.phrases import PhraseList
from classifier.text.folding import fold

STEM = 5  # letters; cutting words short forgives misspelt endings, which a stemmer does not
DISTANT_YEARS = 3
LENGTHS = (15, 30, 45, 60)  # words. A longer passage has more alarming words by chance, so its length is a term.
YES = "sim"
LONG_AGO, RETURNING = "long ago", "returning"  # concepts

# "Since Sunday" and "it is back" are alarming beside a harm or someone at risk. Alone, they are other concepts.
_TIMES = frozenset({"now", "days", RETURNING})
_AT_STAKE = frozenset({
    "beating", "captive", "choking", "collapse", "death", "doom", "eviction", "failing", "fear", "gang", "illness",
    "injury", "intensive", "kill", "lifeline", "order", "sexual", "stalking", "suicide", "threat", "transfer",
    "weapon", "carer", "child", "frail", "partner",
})  # fmt: skip

# A word goes on over a PDF's hyphen (amea-çou), unless it is the "ex" of ex-marido.
_WORD = re.compile(r"[^\W_](?:[^\W_]{1,40}+|[\u0300-\u036f\u00ad\u200b]|(?<!\b[Ee][Xx])-\r?\n(?=\w)){0,6}+")
_IMPERFECT = r"\w{2,}avam?|eram?|tinham?|(?:bat|beb|viv|diz|faz|quer|agred|sofr|dorm)iam?"
_PAST_VERB = re.compile(
    rf"\b(?:{_IMPERFECT}|(?!meu|seu|teu|estou)\w{{2,}}(?:ou|eu|iu|ei|[aei]ram)|deu|fo(?:i|ram)|fui|t[ie]ve|fez|houve"
    r"|sofri|perdi|vivi|fugi)\b"
)
_BACK_THEN = re.compile(rf"\b(?:{_IMPERFECT}|uma vez|certa vez|um dia|uma noite|naquel[ea]|chegou a|cheguei a)\b")
_DATE_THEN_MORE = re.compile(r"\b(?:outrora|anos(?: atras)?) (?:e|mas) (?:el[ea]s?|[oa]s?|meu|minha)\b")
_YEAR = re.compile("(?:19|20)[0-9]{2}")


class Terms(NamedTuple):
    words: set[str]  # stems, and pairs of them
    spellings: set[str]
    concepts: set[str]


class Reading:
    """A text's sentences and their terms, found once for all its passages."""

    def __init__(self, text: str) -> None:
        self.sentences = list(sentences(text))
        found = list(_WORD.finditer(text))
        starts = [word.start() for word in found]
        last_distant = str(date.today().year - DISTANT_YEARS)
        words = [_normalise(word[0], last_distant) for word in found]
        edges = [*(bisect_left(starts, sentence.start) for sentence in self.sentences), len(words)]
        self._words = [words[first:stop] for first, stop in pairwise(edges)]
        # A field answered "sim" says what its label says, and the word itself nothing.
        said = [[word for word in own if word != YES] for own in self._words]
        self._stems = list(map(_stems, said))
        self._spellings = [set().union(*map(_spellings, own)) for own in said]

        self.concepts: list[list[str]] = [[] for _ in self.sentences]
        phrases, meanings = _concept_list()
        for position, phrase in phrases.locate(words):
            self.concepts[bisect_right(edges, position) - 1] += meanings[phrase]
        self._mark_the_distant_past()

    def terms(self, passage: Sequence[int]) -> Terms:
        """`passage` has the numbers of its sentences."""
        counts = Counter(chain.from_iterable(self.concepts[number] for number in passage))
        if _AT_STAKE.isdisjoint(counts):
            counts = Counter({f"{each} alone" if each in _TIMES else each: n for each, n in counts.items()})
        words = sum(self.sentences[number].words for number in passage)
        lengths = (f"over {length}" for length in LENGTHS if words > length)
        return Terms(
            set().union(*(self._stems[number] for number in passage)),
            set().union(*(self._spellings[number] for number in passage)),
            {*counts, *(f"{concept} again" for concept, count in counts.items() if count > 1), *lengths},
        )

    def says_yes(self, number: int) -> bool:
        return self._words[number][-1:] == [YES]

    def _mark_the_distant_past(self) -> None:
        """A sentence that is dated long ago, and those after it that tell how things were then.

        An undated deed may be yesterday's: "Casei em 2010. Ele tentou me enforcar."
        """
        is_past = False
        for words, concepts in zip(self._words, self.concepts, strict=True):
            text = " ".join(words)
            if "over" in concepts:  # as in "nunca mais voltou"
                concepts[:] = [concept for concept in concepts if concept != RETURNING]
            is_dated = "distant" in concepts and _PAST_VERB.search(text) and not _DATE_THEN_MORE.search(text)
            goes_on = is_past and ("over" in concepts or _BACK_THEN.search(text))
            is_past = bool(is_dated or goes_on) and {"now", "present", RETURNING}.isdisjoint(concepts)
            if is_past:
                concepts.append(LONG_AGO)


@lru_cache(maxsize=100_000)
def _normalise(word: str, last_distant: str) -> str:
    if _YEAR.fullmatch(word) and word <= last_distant:
        return "outrora"
    return "".join(fold(word).replace("-", "").split())


def _stems(words: list[str]) -> set[str]:
    stems = [word[:STEM] for word in words]
    return {*stems, *map(" ".join, pairwise(stems))}


@lru_cache(maxsize=20_000)
def _spellings(word: str) -> frozenset[str]:
    padded = f" {word} " if word.isalpha() else ""
    return frozenset(padded[start : start + 4] for start in range(len(padded) - 3))


@cache
def _concept_list() -> tuple[PhraseList, dict[str, list[str]]]:
    meanings = defaultdict(list)
    for line in (Path(__file__).with_name("lists") / "concepts.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            concept, phrases = line.split(": ")
            for phrase in phrases.split(", "):
                meanings[phrase].append(concept)
    return PhraseList(meanings), meanings

"""What the risk model sees of a passage: its words, their spelling, and the concepts that they express."""

import re
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import FeatureUnion

from classifier.screening.phrases import PhraseList
from classifier.text.folding import fold

_WORD = re.compile("[a-z]+")
_STEM = 5  # letters; cutting words short forgives misspelt endings, which a stemmer does not


def vectoriser() -> FeatureUnion:
    return FeatureUnion(
        [
            ("words", CountVectorizer(analyzer=_stems, binary=True, min_df=2)),
            ("spelling", TfidfVectorizer(analyzer=_spellings, sublinear_tf=True, min_df=2)),
            ("concepts", CountVectorizer(analyzer=_concepts, binary=True)),
        ],
        transformer_weights={"words": 0.2, "spelling": 1.0, "concepts": 0.3},
    )


def _stems(text: str) -> list[str]:
    stems = [word[:_STEM] for word in _WORD.findall(fold(text))]
    return stems + [f"{first} {second}" for first, second in pairwise(stems)]


def _spellings(text: str) -> list[str]:
    padded = [f" {word} " for word in _WORD.findall(fold(text))]
    return [word[start : start + 4] for word in padded for start in range(len(word) - 3)]


def _concepts(text: str) -> list[str]:
    phrases, meanings = _concept_list()
    counts = Counter(concept for phrase in phrases.find_all(text) for concept in meanings[phrase])
    return [*counts, *(f"{concept} again" for concept, count in counts.items() if count > 1)]


@cache
def _concept_list() -> tuple[PhraseList, dict[str, list[str]]]:
    meanings = defaultdict(list)
    for line in (Path(__file__).with_name("lists") / "concepts.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            concept, phrases = line.split(": ")
            for phrase in phrases.split(", "):
                meanings[phrase].append(concept)
    return PhraseList(meanings), meanings

"""Noguti et al.'s "complete" preprocessing: the lemmas of content words, by a trained spaCy pipeline."""

from collections.abc import Sequence
from functools import cache, lru_cache

import spacy

from classifier.errors import ClassifierError
from classifier.text.tokens import Document, normalise

PIPELINES = {"pt": "pt_core_news_md", "en": "en_core_web_md", "zh": "zh_core_web_md"}
KEPT = {"NOUN", "VERB", "ADJ", "ADV", "PROPN"}
PROPER_NAME = "proper_name"


def lemmas(documents: Sequence[Document], language: str) -> list[list[str]]:
    return [_lemmas(" ".join(document.text.split()), language) for document in documents]


@lru_cache(maxsize=50_000)
def _lemmas(text: str, language: str) -> list[str]:
    tokens = _pipeline(language)(text)
    words = (
        PROPER_NAME if token.pos_ == "PROPN" else normalise(token.lemma_ or token.text)
        for token in tokens
        if token.pos_ in KEPT
    )
    return [word for word in words if word]


@cache
def _pipeline(language: str) -> spacy.Language:
    name = PIPELINES[language]
    if not spacy.util.is_package(name):
        raise ClassifierError(
            f"Lemmas and parts of speech need spaCy's {name}. Install it with: python -m spacy download {name}"
        )
    return spacy.load(name, exclude=["parser", "ner"])

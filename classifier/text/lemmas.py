"""Noguti et al.'s "complete" preprocessing: the lemmas of content words, by a trained spaCy pipeline."""

from collections.abc import Sequence
from functools import cache

import spacy

from classifier.errors import ClassifierError
from classifier.text.tokens import Document, normalise

PIPELINES = {"pt": "pt_core_news_md", "en": "en_core_web_md", "zh": "zh_core_web_md"}
KEPT = {"NOUN", "VERB", "ADJ", "ADV"}
PROPER_NAME = "proper_name"


class MissingPipeline(ClassifierError):
    """The optional trained pipeline is not installed."""


def lemmas(documents: Sequence[Document], language: str) -> list[list[str]]:
    parsed = _pipeline(language).pipe(" ".join(document.text.split()) for document in documents)
    return [
        [
            PROPER_NAME if token.pos_ == "PROPN" else word
            for token in tokens
            if token.pos_ in (*KEPT, "PROPN") and (word := normalise(token.lemma_ or token.text))
        ]
        for tokens in parsed
    ]


@cache
def _pipeline(language: str) -> spacy.Language:
    name = PIPELINES[language]
    if not spacy.util.is_package(name):
        raise MissingPipeline(
            f"Lemmas and parts of speech need spaCy's {name}. Install it with: python -m spacy download {name}"
        )
    return spacy.load(name, exclude=["parser", "ner"])

"""The choices that experiments vary. The app changes none of them. Safe to import without torch."""

from dataclasses import dataclass, field
from typing import Any

PRESETS = ("default", "paper")
FEATURES = ("tfidf-small", "tfidf-large", "vectors")
ARCHITECTURES = ("skipgram", "cbow")
SAMPLINGS = ("none", "under", "over")


@dataclass(frozen=True)
class Recipe:
    preset: str = "default"
    vectors: str = "skipgram"  # one of ARCHITECTURES, or a file in word2vec format
    sampling: str = "none"
    search: int = 0  # how many random settings to try for each member
    options: dict[str, Any] = field(default_factory=dict)  # each goes to the members that have it

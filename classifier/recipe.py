"""The choices that experiments vary. The app changes none of them. Safe to import without torch."""

from dataclasses import dataclass, field
from typing import Any

from classifier.errors import ClassifierError

PRESETS = ("default", "paper")
FEATURES = ("tfidf-small", "tfidf-large", "vectors")
ARCHITECTURES = ("skipgram", "cbow")
SAMPLINGS = ("none", "under", "over")

CHOICES = {"features": FEATURES, "pooling": ("max", "last"), "max_features": ("sqrt", "log2")}
SHARES = {"dropout", "word_dropout"}
MAY_BE_ZERO = {*SHARES, "weight_decay", "gamma", "fine_channels", "likeness", "meaning_likeness"}


@dataclass(frozen=True)
class Recipe:
    preset: str = "default"
    vectors: str = "skipgram"  # one of ARCHITECTURES, or a file in word2vec format
    sampling: str = "none"
    search: int = 0  # how many random settings to try for each member
    options: dict[str, Any] = field(default_factory=dict)  # each goes to the members that have it


def check_setting(name: str, value: Any, usual: Any) -> None:
    if not _is_like(name, value, usual):
        raise ClassifierError(f"The setting {name} cannot be {value!r}. By default it is {usual!r}.")


def _is_like(name: str, value: Any, usual: Any) -> bool:
    if isinstance(usual, str):
        return value in CHOICES[name]
    if isinstance(usual, bool):
        return isinstance(value, bool)
    if isinstance(usual, list):
        sized = isinstance(value, list) and (len(value) == 2 if name == "fine_kernels" else len(value) > 0)
        return sized and all(_is_like(name, each, usual[0]) for each in value)
    if not isinstance(value, int | type(usual)):
        return False
    return 0 < value < (1 if name in SHARES else 1e6) or (value == 0 and name in MAY_BE_ZERO)

"""What goes into and comes out of a classifier. Safe to import without torch."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Any

from classifier.errors import ClassifierError

LANGUAGES = ("pt", "en", "zh")
BLEND = "blend"  # the model that is served, as against one method alone
QUICK = "quick"  # the blend without the encoder, which answers alone when it is sure
GENERAL = "general"  # the starter's blend for a text that speaks of a subject, rather than of someone's case
NO_NETWORKS = "no-networks"  # the blend without the LSTM and MFMI, which teaches them
STUDENTS = ("lstm", "mfmi")
SUGGESTIONS = 5
MAX_CHARACTERS = 1_000_000

# The stages that training reports, in order. A run skips those that it does not need.
STAGES = ("reading", "encoding", "vectors", "linear", "lstm", "mfmi", "fitting", "blending")

# Label -> attribute -> yes, no, or None where the attribute does not apply to that label.
Attributes = dict[str, dict[str, bool | None]]
# Sorted, disjoint (start, end) pairs of code-point offsets into a text.
Spans = tuple[tuple[int, int], ...]


def check_lengths(texts: Iterable[str]) -> None:
    if any(len(text) > MAX_CHARACTERS for text in texts):
        raise ClassifierError(f"A text is over {MAX_CHARACTERS:,} characters long.")


class Kind(IntEnum):
    """What an example is. Only real ones weigh and calibrate the members, since invented ones are too easy."""

    REAL = 0
    INVENTED = 1  # a model-written petition
    TOPIC = 2  # no petition, but a line that describes its label
    UNLABELLED = 3  # labelled by the model itself, for distillation


@dataclass(frozen=True)
class Example:
    """A labelled text. A weight of 3 counts like three copies of it."""

    text: str
    label: str
    weight: float = 1.0
    kind: Kind = Kind.REAL


@dataclass(frozen=True)
class Keyword:
    """A word that speaks for a label: code-point offsets into the text, and its share of the evidence."""

    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class Suggestion:
    """A label with its calibrated probability and its keywords, heaviest first."""

    label: str
    probability: float
    keywords: tuple[Keyword, ...] = ()


@dataclass(frozen=True)
class Prediction:
    """The five best suggestions, best first. They are given also when the model abstains."""

    abstain: bool
    suggestions: tuple[Suggestion, ...]
    matter: Spans  # the parts of the text that were classified

    def to_json(self) -> dict[str, Any]:
        suggestions = [
            {"label": s.label, "probability": s.probability, "keywords": [asdict(k) for k in s.keywords]}
            for s in self.suggestions
        ]
        return {"abstain": self.abstain, "suggestions": suggestions, "matter": list(map(list, self.matter))}

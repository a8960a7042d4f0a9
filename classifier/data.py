"""What goes into and comes out of a classifier. Safe to import without torch."""

from dataclasses import asdict, dataclass
from typing import Any

LANGUAGES = ("pt", "en", "zh")
BLEND = "blend"  # the model that is served, as against one method alone
SUGGESTIONS = 5
MAX_CHARACTERS = 1_000_000

# The stages that training reports, in order. A run skips those that it does not need.
STAGES = ("reading", "encoding", "vectors", "linear", "lstm", "mfmi", "fitting", "blending")

# Label -> attribute -> yes, no, or None where the attribute does not apply to that label.
Attributes = dict[str, dict[str, bool | None]]
# Sorted, disjoint (start, end) pairs of code-point offsets into a text.
Spans = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Example:
    """A labelled text. A weight of 3 counts like three copies of it."""

    text: str
    label: str
    weight: float = 1.0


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

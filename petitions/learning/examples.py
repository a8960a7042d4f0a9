"""What a model is taught: the office's labels, and the starter examples for as long as they help."""

from collections import Counter
from collections.abc import Sequence

from petitions.learning.labels import UNCHECKED, Label
from petitions.ml.models import Example, starter
from petitions.office.models import Area

ENOUGH_IN_AN_AREA = 150  # labels, at which the area's starter examples have faded away
ENOUGH_TO_TELL = 30  # labels, before they can show that the office has a list of areas of its own
UNCHECKED_WEIGHT = 0.5
# The first labels count for up to this many starter examples each, or they would go unheard.
LOUDEST = 10
FEW = 300


def from_office(labels: Sequence[Label]) -> list[Example]:
    if not labels:
        return []
    emphasis = min(LOUDEST, max(1, FEW / len(labels)))
    # Relative to the best labels at hand: a history that nobody has reviewed is not discounted against itself.
    discount = 1 if all(label.origin in UNCHECKED for label in labels) else UNCHECKED_WEIGHT
    return [
        Example(label.text, label.area, emphasis * (discount if label.origin in UNCHECKED else 1))
        for label in labels
    ]


def from_starter(labels: Sequence[Label]) -> list[Example]:
    areas = Area.objects.successors()
    examples = [example for example in starter.examples() if example.label in areas]
    own = Counter(label.area for label in labels)
    covered = {areas[example.label].code for example in examples}
    if len(labels) >= ENOUGH_TO_TELL and len(own.keys() - covered) > max(1, len(own.keys() & covered)):
        return []
    return [
        Example(example.text, code, 1 - own[code] / ENOUGH_IN_AN_AREA)
        for example in examples
        if own[code := areas[example.label].code] < ENOUGH_IN_AN_AREA
    ]


def descriptions(examples: Sequence[Example]) -> dict[str, str]:
    areas = Area.objects.filter(code__in={example.label for example in examples})
    return {area.code: f"{area.name}. {area.description}".strip() for area in areas}

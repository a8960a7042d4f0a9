"""The training set: the office's labels, and the starter examples for as long as they help."""

from collections import Counter
from collections.abc import Sequence

from petitions.learning.labels import UNCHECKED, Label
from petitions.learning.models import CLERK
from petitions.ml.models import Example, starter
from petitions.office.models import Area
from petitions.records.models import Source

STARTER_FADED_AT = 150  # labels, at which the area's starter examples weigh nothing
MIN_LABELS_FOR_OWN_AREAS = 30  # labels, before they can show that the office has a list of areas of its own
UNCHECKED_WEIGHT = 0.5
# Under UPWEIGHT_BELOW labels, each is upweighted, up to MAX_WEIGHT, or the starter examples would outweigh it.
UPWEIGHT_BELOW, MAX_WEIGHT = 300, 10
# Below the weight of 3 from which training enforces an example as a correction.
MAX_IMPORTED_WEIGHT = 2


def from_office(labels: Sequence[Label]) -> list[Example]:
    weight = min(MAX_WEIGHT, max(1, UPWEIGHT_BELOW / max(len(labels), 1)))
    # Relative to the best labels at hand: a history that nobody has reviewed is not discounted against itself.
    discount = 1 if all(label.source in UNCHECKED for label in labels) else UNCHECKED_WEIGHT
    unchecked = {CLERK: UNCHECKED_WEIGHT, Source.IMPORTED: min(MAX_IMPORTED_WEIGHT, weight * discount)}
    return [Example(label.text, label.area, unchecked.get(label.source, weight)) for label in labels]


def from_starter(labels: Sequence[Label]) -> list[Example]:
    areas = Area.objects.successors()
    examples = [example for example in starter.examples() if example.label in areas]
    own = Counter(label.area for label in labels)
    covered = {areas[example.label].code for example in examples}
    if len(labels) >= MIN_LABELS_FOR_OWN_AREAS and len(own.keys() - covered) > max(1, len(own.keys() & covered)):
        return []
    return [
        Example(example.text, code, 1 - own[code] / STARTER_FADED_AT, example.kind)
        for example in examples
        if own[code := areas[example.label].code] < STARTER_FADED_AT
    ]


def descriptions(examples: Sequence[Example]) -> dict[str, str]:
    areas = Area.objects.filter(code__in={example.label for example in examples})
    return {area.code: f"{area.name}. {area.description}".strip() for area in areas}

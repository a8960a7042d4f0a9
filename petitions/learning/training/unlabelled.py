"""The petitions with no label that the word vectors and the networks also learn from."""

from petitions.learning import labels
from petitions.learning.training.holdout import Split
from petitions.ml.labels import find_near_duplicates
from petitions.ml.text import extract_matter
from petitions.records.models import Petition

MAX_TEXTS = 20_000


def texts(split: Split) -> list[str]:
    """The newest first. None is a copy of a petition that tests the model now, or will after its blind review."""
    without_label = labels.usable().filter(area=None, clerk_area=None).order_by("-pk")
    newest = dict(without_label.values_list("pk", "text")[:MAX_TEXTS])
    if not newest:
        return []
    found = list((newest | labels.covered_texts(without_label.filter(pk__gte=min(newest)))).values())
    tests = [label.text for label in (*split.held_out, *split.previous_test)]
    tests += Petition.objects.filter(blind=True).values_list("text", flat=True)
    matters = list(map(extract_matter, [*found, *tests]))
    copies = set().union(*find_near_duplicates(matters, range(len(found), len(matters))))
    return [text for index, text in enumerate(found) if index not in copies]

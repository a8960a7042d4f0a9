"""Running the served model. This runs in workers and commands, never in the web process."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from petitions.ml.models import Classifier
from petitions.ml.parts import find_parts
from petitions.office.models import Area
from petitions.suggestions import versions
from petitions.suggestions.models import ModelVersion, Serving


@lru_cache(maxsize=1)
def _loaded(version: ModelVersion, created: datetime) -> Classifier:
    """The time is part of the key, because ids are given out again after a backup is restored."""
    return versions.load(version)


def predict(serving: Serving, texts: Sequence[str], *, explain: bool, parts: bool = False) -> list[dict[str, Any]]:
    """One prediction a text, as `classifier predict` prints it, without retired areas.

    With `parts`, that of a text which seems to raise several matters has "parts": each one's label and spans.
    """
    assert serving.version is not None
    model = _loaded(serving.version, serving.version.created)
    active = set(Area.objects.active().values_list("code", flat=True))
    retired = [label for label in model.labels if label not in active]
    if len(retired) == len(model.labels):
        return [{"abstain": True, "suggestions": []} for _ in texts]
    predictions = model.predict(list(texts), explain=explain, member=serving.member or None, exclude=retired)
    rows = [prediction.to_json() for prediction in predictions]
    for text, prediction, row in zip(texts, predictions, rows, strict=True):
        if parts and (found := find_parts(model, text, prediction.matter, exclude=retired)):
            row["parts"] = [{"label": label, "spans": list(map(list, spans))} for label, spans in found]
    return rows

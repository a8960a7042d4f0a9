"""Drift: a version's predictions in use, compared with those on its test set."""

from django.db.models.fields.json import KT

from petitions.learning.models import Report
from petitions.ml.labels import Drift, find_drift
from petitions.records.models import State
from petitions.suggestions.models import Suggestion

MIN_SAMPLE = 100
WINDOW = 500


def of(report: Report) -> Drift | None:
    """None while there are too few petitions. An untested version is compared with its own first predictions."""
    live = Suggestion.objects.filter(version=report.version_id, member="").exclude(petition__state=State.HISTORY)
    fields = (KT("prediction__suggestions__0__label"), "prediction__suggestions__0__probability")
    before = list(report.predictions.values_list("answer", "confidence"))
    if len(before) < MIN_SAMPLE:
        first = list(live.order_by("pk").values_list("pk", *fields)[: 2 * MIN_SAMPLE])
        before = [(area, confidence) for _, area, confidence in first if area]
        live = live.filter(pk__gt=first[-1][0]) if first else live
    now = [(area, confidence) for area, confidence in live.order_by("-pk").values_list(*fields)[:WINDOW] if area]
    return find_drift(before, now) if min(len(before), len(now)) >= MIN_SAMPLE else None

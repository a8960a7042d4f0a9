"""Asking the models. This runs in workers and commands, never in the web process."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from petitions.office.models import Area
from petitions.suggestions import versions
from petitions.suggestions.models import Serving

if TYPE_CHECKING:
    from classifier.screening.risk import RiskModel

loaded = lru_cache(maxsize=1)(versions.load)


def predict(serving: Serving, texts: Sequence[str], *, explain: bool) -> list[dict[str, Any]]:
    """One prediction a text, as `classifier predict` prints it, without retired areas."""
    assert serving.version is not None
    model = loaded(serving.version)
    active = set(Area.objects.active().values_list("code", flat=True))
    retired = [label for label in model.labels if label not in active]
    if len(retired) == len(model.labels):
        return [{"abstain": True, "suggestions": []} for _ in texts]
    predictions = model.predict(list(texts), explain=explain, member=serving.member or None, exclude=retired)
    return [prediction.to_json() for prediction in predictions]


@cache
def risk_model() -> "RiskModel":
    from classifier.screening.risk import RiskModel

    return RiskModel.load()

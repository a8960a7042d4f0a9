"""How the web process gets suggestions for a text that is not stored."""

from typing import Any

from django.utils.translation import gettext as _

from petitions.jobs.models import Heartbeat
from petitions.jobs.queues import LIVE, call
from petitions.lib.errors import Refusal
from petitions.suggestions.models import Serving
from petitions.suggestions.tasks import suggest


class Unavailable(Refusal):
    """There are no suggestions just now. Everything else still works."""


def suggest_now(
    serving: Serving, texts: list[str], *, explain: bool = True, seconds: float = 8
) -> list[dict[str, Any]]:
    if not serving.enabled:
        raise Unavailable(_("Suggestions are switched off."))
    if serving.version is None:
        raise Unavailable(_("The first model is still being prepared."))
    if not Heartbeat.is_up(LIVE):
        raise Unavailable(_("The suggestion service is not running."))
    predictions = call(suggest, texts, explain, seconds=seconds)
    if predictions is None:
        raise Unavailable(_("The suggestion service did not answer in time."))
    return predictions

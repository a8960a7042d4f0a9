"""What the queue and a petition's own page both show."""

from typing import Any

from petitions.office.models import User
from petitions.office.models.areas import active_areas
from petitions.records.models import Petition
from petitions.suggestions import scoring
from petitions.web.highlights import advise


def advice_on(user: User, petition: Petition) -> dict[str, Any]:
    areas = active_areas()
    expected = scoring.may_show(user, petition)
    suggestion = scoring.latest(petition) if expected else None
    advice = advise(
        petition.readable_text,
        suggestion.prediction if suggestion else None,
        areas,
        from_starter=bool(suggestion and suggestion.version.is_mostly_starter),
        matter=petition.matter_spans,  # in a blind review too, as it names no area
    )
    return {
        "petition": petition,
        "blind": petition.is_blind_for(user),
        "areas": areas,
        "suggestion": suggestion,
        "awaits_model": expected and suggestion is None,
        "advice": advice,
    }

"""What the queue and a petition's own page both show."""

from typing import Any

from petitions.office.models import Area, User
from petitions.records.models import Petition
from petitions.suggestions import scoring
from petitions.suggestions.models import Serving
from petitions.web.highlights import advise


def advice_on(user: User, petition: Petition) -> dict[str, Any]:
    areas = list(Area.objects.active())
    expected = scoring.may_show(user, petition)
    blind = petition.is_blind_for(user)
    # A blind review gets the matter too, which names no area. Predictions stored by 1.0.0 have none.
    stored = scoring.latest(petition) if expected or (blind and Serving.is_enabled()) else None
    suggestion = stored if expected else None
    advice = advise(
        petition.readable_text,
        suggestion.prediction if suggestion else None,
        areas,
        from_starter=bool(suggestion and suggestion.version.is_mostly_starter),
        matter=stored.prediction.get("matter", ()) if stored else (),
    )
    return {
        "petition": petition,
        "blind": blind,
        "areas": areas,
        "suggestion": suggestion,
        "awaits_model": expected and suggestion is None,
        "advice": advice,
    }

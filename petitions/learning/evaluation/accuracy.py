"""The suggestions' results in daily use. Only blind decisions measure accuracy; the rest measure agreement."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import OuterRef, QuerySet, Subquery

from petitions.groups import facts
from petitions.ml.labels import Share
from petitions.office.models import Area
from petitions.records.models import Source
from petitions.review.models import Decision
from petitions.suggestions.models import Suggestion

WINDOW = 1000  # decisions, so that the figures follow the model and the office as they change


@dataclass(frozen=True)
class BlindCase:
    """A blind decision, beside what the model and the clerk had said before it."""

    petition_id: int
    area: str
    clerk_area: str | None
    suggestion: Suggestion

    @property
    def answer(self) -> str | None:
        return best["label"] if (best := self.suggestion.best) else None


@dataclass(frozen=True)
class BlindAccuracy:
    """An abstention counts as a miss. Clerks are compared only on the petitions to which they gave an area."""

    model: Share
    top5: Share
    clerks: Share
    model_beside_clerks: Share


def blind_decisions() -> QuerySet[Decision]:
    """Not those of a group's members: the model and the reviewer may both have learned from another report."""
    return Decision.objects.filter(~facts.is_member("petition"), source=Source.BLIND, undo=None)


def blind_cases(decisions: QuerySet[Decision], limit: int = WINDOW) -> list[BlindCase]:
    """The latest that the model had answered. A petition decided to have no area has the area ""."""
    earlier = Suggestion.objects.filter(petition=OuterRef("petition"), created__lte=OuterRef("created"))
    answered = decisions.annotate(latest=Subquery(earlier.order_by("-pk").values("pk")[:1])).exclude(latest=None)
    rows = list(answered.order_by("-pk").values_list("petition", "area", "petition__clerk_area", "latest")[:limit])
    suggestions = Suggestion.objects.in_bulk([pk for *_, pk in rows])
    return [BlindCase(petition, area or "", clerk, suggestions[pk]) for petition, area, clerk, pk in rows]


def blind_accuracy(since: datetime | None = None) -> BlindAccuracy:
    decisions = blind_decisions().exclude(area=None)
    cases = blind_cases(decisions.filter(created__gte=since) if since else decisions)
    successors = {code: area.code for code, area in Area.objects.successors().items()}

    def is_right(case: BlindCase, code: str | None) -> bool:
        return code is not None and successors.get(code, code) == successors.get(case.area, case.area)

    with_clerk = [case for case in cases if case.clerk_area]
    return BlindAccuracy(
        model=Share.of(is_right(case, case.answer) for case in cases),
        top5=Share.of(
            any(is_right(case, each["label"]) for each in case.suggestion.prediction["suggestions"])
            for case in cases
        ),
        clerks=Share.of(is_right(case, case.clerk_area) for case in with_clerk),
        model_beside_clerks=Share.of(is_right(case, case.answer) for case in with_clerk),
    )


def agreement(since: datetime | None = None) -> Share:
    """How often prosecutors chose the first suggestion that they were shown."""
    seen = Decision.objects.filter(source=Source.SEEN, undo=None, shown_suggestion__isnull=False)
    seen = seen.filter(created__gte=since) if since else seen
    latest = seen.exclude(area=None).select_related("shown_suggestion").order_by("-pk")[:WINDOW]
    shown = (
        (decision.area_id, decision.shown_suggestion and decision.shown_suggestion.best) for decision in latest
    )
    return Share.of(best["label"] == area for area, best in shown if best)

"""Forwarding without a prosecutor, where an administrator has allowed it and the evidence holds."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from petitions.automation import rules
from petitions.automation.models import AutoMatch, AutoRule
from petitions.groups import candidates
from petitions.intake.offers import details_of
from petitions.jobs.queues import SHORT, job
from petitions.ml.details import named_places
from petitions.office.actors import SYSTEM
from petitions.office.places import comarca_of, gazetteer
from petitions.records.models import Petition, PetitionQuerySet, Source, State
from petitions.review import claims, labelling
from petitions.routing import forwarding
from petitions.routing.rules import Place, Route, has_place, routes_for
from petitions.suggestions import scoring
from petitions.suggestions.models import Serving, Suggestion

MAX_AGE = timedelta(days=3)  # what has waited longer stays with the prosecutors
BATCH = 100


@job(SHORT, every=10)
def forward_automatically() -> None:
    serving = Serving.get()
    if serving.is_on:
        for rule in rules.rules_in_force(serving):
            for petition_id in list(_confident(rule).values_list("petition", flat=True).distinct()[:BATCH]):
                _forward(rule, petition_id)


def _eligible(rule: AutoRule) -> PetitionQuerySet:
    """New petitions that both screenings have passed, and about which no person has said otherwise."""
    return Petition.objects.filter(
        state=State.WAITING,
        created__gte=max(rule.since, timezone.now() - MAX_AGE),
        screened=True,
        scored=True,
        urgent=False,
        urgent_reason="",
        secret=False,
        redacted=False,
        area=None,
        decisions=None,
        auto_match=None,
        exclusions=None,
        proposal=None,
    ).filter(Q(clerk_area=None) | Q(clerk_area=rule.area_id))


def _confident(rule: AutoRule) -> QuerySet[Suggestion]:
    return Suggestion.objects.filter(
        petition__in=_eligible(rule),
        version=rule.version_id,
        member=rule.member,
        prediction__abstain=False,
        prediction__suggestions__0__label=rule.area_id,
        prediction__suggestions__0__probability__gte=rule.threshold,
    ).exclude(prediction__has_any_keys=["parts", "from_files"])  # several matters, or unchecked text of files


@transaction.atomic
def _forward(rule: AutoRule, petition_id: int) -> None:
    petition = Petition.objects.lock(petition_id)
    in_force = AutoRule.objects.filter(pk=rule.pk, since=rule.since, stopped="")
    if not in_force.exists() or not _eligible(rule).filter(pk=petition_id).exists():
        return
    if (is_later_report := candidates.may_belong_to_a_group(petition)) is None:
        return
    suggestion = scoring.latest(petition)
    is_current = suggestion is not None and _confident(rule).filter(pk=suggestion.pk).exists()
    # To keep a petition where it is, or hand it to an outside body, would end its triage unread.
    route = routes_for(petition, [rule.area_id])[rule.area_id]
    moves = route is not None and route.unit.pk != petition.unit_id and not route.unit.outside
    is_clear = is_current and moves and not is_later_report
    if not (route and is_clear) or _text_leads_elsewhere(petition, rule.area_id, route):
        status = AutoMatch.Status.LEFT
    elif petition.blind:
        status = AutoMatch.Status.AUDITED
    else:
        status = AutoMatch.Status.LEFT if claims.holder(petition) else AutoMatch.Status.FORWARDED
    AutoMatch.objects.create(petition=petition, area=rule.area, status=status)
    if status == AutoMatch.Status.FORWARDED:
        choice = labelling.Choice(rule.area)
        labelling.record(SYSTEM, petition, choice, Source.AUTOMATIC, shown=suggestion, validates=True)
        forwarding.dispatch(SYSTEM, petition)


def _text_leads_elsewhere(petition: Petition, area: str, route: Route) -> bool:
    """Against a given municipality only the place of the facts counts. Without one, any place named does."""
    listed = gazetteer()
    if has_place(petition):
        details = details_of(petition.text, listed)
        names = {place.value} if (place := details.municipality or details.elsewhere) else set()
    else:
        names = named_places(petition.text, listed)
    comarcas = {comarca_of(name) if name in listed else "" for name in names}
    others = (routes_for(petition, [area], Place(comarca))[area] for comarca in comarcas)
    return any(other is None or other.unit != route.unit for other in others)

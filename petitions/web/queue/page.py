"""Rendering the queue's page, and what an aide's page shares with it."""

from datetime import datetime
from typing import Any

from django.db.models import Exists, IntegerField, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import replace_url

from petitions.answers.models import AnswerSettings
from petitions.lib.compiled import compiled
from petitions.office import audit
from petitions.office.models import Office, User
from petitions.records import history
from petitions.records.models import Addition, Attachment, Exclusion, Note, Outcome, Petition, State, scope
from petitions.records.states import TO_REVIEW
from petitions.review import claims, labelling, proposals, queue
from petitions.review.focus import Focus
from petitions.review.models import Proposal
from petitions.routing import forwarding
from petitions.routing.rules import Place, place_of, routes_for
from petitions.web.advice import advice_on
from petitions.web.highlights import Option
from petitions.web.pagination import MAX_COUNT, capped, capped_count
from petitions.web.permissions import StaffRequest
from petitions.web.petitions.actions import ACTIONS
from petitions.web.queue import narrowing, offers

ForwardForm = ACTIONS["forward"].form_class

# Most petitions have none of these rows, so one query says which parts of the page need their own.
_PARTS = {
    "notes": Note,
    "attachments": Attachment,
    "additions": Addition,
    "exclusions": Exclusion,
    "proposal": Proposal,
}


def render_next(request: StaffRequest, **context: Any) -> HttpResponse:
    return _render(request, queue.claim_next(request.user, narrowing.focus_of(request)), **context)


def render_claimed(request: StaffRequest, petition: Petition, **context: Any) -> HttpResponse:
    if claims.claim(request.user, petition):
        claims.release(request.user, keep=petition.pk)
        return render_opened(request, petition, **context)
    return render_opened(request, petition, rival=claims.holder(petition), **context)


def render_opened(request: StaffRequest, petition: Petition, **context: Any) -> HttpResponse:
    audit.record(request.user, history.OPENED, petition.pk)
    return _render(request, petition, **context)


def _render(request: StaffRequest, petition: Petition | None, **context: Any) -> HttpResponse:
    user, focus = request.user, narrowing.focus_of(request)
    (has,) = _summary(petition.pk if petition else 0, user.pk, user.unit_ids or [0], timezone.now(), focus=focus)
    context |= {"has": has, "waiting": capped(has["waiting"]), "in_focus": capped(has.get("in_focus", 0))}
    context["focus"] = narrowing.describe(focus)
    if petition is None:
        context["skipped"] = capped_count(queue.waiting_for(user).filter(pk__in=queue.skips(user)))
    else:
        context |= about(user, petition, has)
        if petition.state == State.CONFIRMING:
            context |= {"decision": labelling.current_decision(petition), "forward_form": ForwardForm()}
            context["route"] = forwarding.route_of(petition)
    return respond(request, "queue", "queue/queue.html", context)


def respond(request: StaffRequest, url_name: str, template: str, context: dict[str, Any]) -> HttpResponse:
    if request.htmx:
        return replace_url(render(request, f"{template}#review", context), reverse(url_name))
    return render(request, template, context)


def about(user: User, petition: Petition, has: dict[str, Any] | None = None) -> dict[str, Any]:
    """The petition, and the choices for it. With no summary, every part of the page looks for its own rows."""
    has, place = has or dict.fromkeys(_PARTS, True), place_of(petition)
    context = with_routes(advice_on(user, petition), place) | offers.offers_on(petition, place)
    context |= {"has": has, "outcomes": Outcome.choices}
    # The counter's area is among those already loaded, unless it has been retired.
    by_code = {choice.area.code: choice for choice in context["choices"]}
    given = by_code.get(petition.clerk_area_id)
    context["clerk_area"] = given.area if given else petition.clerk_area
    if has["notes"]:
        context["notes"] = petition.notes.prefetch_related("entry__user").order_by("pk")
    proposal = proposals.current(petition) if has["proposal"] else None
    if proposal and (proposal.outcome or proposal.area_id in by_code):
        context |= {"proposal": proposal, "proposed": by_code.get(proposal.area_id)}
        context["secondary"] = proposal.secondary_areas
    elif petition.state == State.WAITING:
        context["secondary"] = labelling.secondary_to_offer(petition)
    return context


def with_routes(context: dict[str, Any], place: Place | None = None) -> dict[str, Any]:
    """Where each choice would send the petition. A destination is a hint too, so a blind review has none."""
    petition, areas = context["petition"], context["areas"]
    routes = {} if context["blind"] else routes_for(petition, [area.code for area in areas], place)
    for option in context["advice"].options:
        option.route = routes.get(option.area.code)
    choices = [Option(area, route=routes.get(area.code)) for area in areas]
    return context | {"choices": choices}


class _Count(Subquery):
    template = "(SELECT count(*) FROM (%(subquery)s) counted)"
    output_field = IntegerField()


@compiled
def _summary(
    petition_id: int, user_id: int, unit_ids: list[int], now: datetime, *, focus: Focus
) -> QuerySet[Office, Any]:
    waiting = Petition.objects.filter(scope.decidable(user_id, unit_ids, now), state__in=TO_REVIEW).values("pk")
    counted = {"waiting": waiting} | ({"in_focus": waiting.filter(focus.condition())} if focus.is_set else {})
    return Office.objects.values(
        answers=Exists(AnswerSettings.objects.filter(enabled=True)),
        **{name: Exists(model.objects.filter(petition=petition_id)) for name, model in _PARTS.items()},  # type: ignore[attr-defined]
        **{name: _Count(rows[: MAX_COUNT + 1]) for name, rows in counted.items()},
    )

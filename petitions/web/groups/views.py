"""The reports of the same fact beside a petition, deciding them at once, a group's members, and spikes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django_htmx.http import trigger_client_event

from petitions.groups import candidates, joining, spikes
from petitions.groups.candidates import DECIDED, Candidate
from petitions.groups.models import Membership
from petitions.lib.compiled import compiled
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import User
from petitions.records import history
from petitions.records.models import Petition, State, scope
from petitions.records.parts import SUPERSEDED
from petitions.records.states import TO_REVIEW
from petitions.review import claims, labelling
from petitions.suggestions import scoring
from petitions.web.forms import cleaned
from petitions.web.permissions import StaffRequest
from petitions.web.queue.validation import DecisionForm, ForwardForm, render_claimed, render_next
from petitions.web.shortcuts import success

MEMBERS_LISTED = 100
MAX_TICKED = 200


class JoinForm(DecisionForm):
    """`same` has each ticked petition as "id:revision"."""

    same = forms.Field(widget=forms.MultipleHiddenInput, required=False)

    def clean_same(self) -> dict[int, int]:
        one = forms.RegexField(r"\A[0-9]{1,15}:[0-9]{1,9}\Z")
        pairs = [one.clean(each).split(":") for each in self.cleaned_data["same"] or ()]
        if not 0 < len(pairs) <= MAX_TICKED:
            raise forms.ValidationError(_("Tick the reports that tell the same fact."))
        return {int(pk): int(revision) for pk, revision in pairs}


@dataclass
class Row:
    candidate: Candidate
    precedence: int | None  # among those already decided
    obstacle: str  # to ticking it
    has_several_matters: bool


def related(request: StaffRequest, pk: int) -> HttpResponse:
    """Until a worker has read the petition there is no content, and the page asks again."""
    user = request.user
    if (petition := next(iter(_decidable(pk, user.pk, user.unit_ids, timezone.now())), None)) is None:
        raise Http404
    if (found := candidates.same_fact(user, petition)) is None:
        return HttpResponse(status=204)
    context = _listed(user, petition, found) | _membership(user, petition)
    return render(request, "groups/related.html", context)


def group(request: StaffRequest, pk: int) -> HttpResponse:
    """For a petition's own page. Reports can still be joined to one that is decided, as after a blind review."""
    user = request.user
    petition = get_object_or_404(Petition.objects.visible_to(user), pk=pk)
    may_change = Petition.objects.decidable_by(user).filter(pk=pk).exists()
    context: dict[str, Any] = _membership(user, petition) | {"may_change": may_change}
    if membership := context["membership"]:
        members = Petition.objects.visible_to(user).filter(membership__group=membership.group_id)
        members = members.exclude(pk=pk).exclude(state__in=SUPERSEDED)
        context["members"] = list(members.select_related("unit", "destination").order_by("pk")[:MEMBERS_LISTED])
        context["unlisted"] = context["size"] - 1 - len(context["members"])
        audit.record_each(user, history.LISTED, (each.pk for each in context["members"]))
    found = candidates.same_fact(user, petition) if may_change and petition.state in DECIDED else None
    outside = [each for each in found or () if not (membership and each.group == membership.group_id)]
    return render(request, "groups/group.html", context | _listed(user, petition, outside))


def decide(request: StaffRequest, pk: int) -> HttpResponse:
    """The queue's decision or destination, when reports are ticked."""
    data, by_hand, choice = request.POST.copy(), {}, None
    if "unit" in data:
        by_hand = cleaned(ForwardForm, data)
        data["note"] = data.pop("reason")[-1]  # free text here, and not a reason for closing
    values = cleaned(JoinForm, data)
    if values["area"] or values["outcome"] or values["reason"]:
        choice = labelling.Choice(values["area"], values["secondary"], values["outcome"], reason=values["reason"])
    options = {"suggestion_id": values["suggestion"], "note": values["note"], "unit": by_hand.get("unit")}
    try:
        done = joining.join(request.user, pk, values["revision"], values["same"], choice, **options)
    except Conflict as conflict:
        context = {"conflict": conflict, "unsaved_note": values["note"]}
        waiting = Petition.objects.decidable_by(request.user).filter(pk=pk, state__in=TO_REVIEW).first()
        return render_claimed(request, waiting, **context) if waiting else render_next(request, **context)
    response = render_next(request, last=labelling.current_decision(done.petition), joining=done)
    return trigger_client_event(response, "answered")


def join(request: StaffRequest, pk: int) -> HttpResponse:
    """From the page of a petition that is already decided."""
    values = cleaned(JoinForm, request.POST)
    if get_object_or_404(Petition.objects.decidable_by(request.user), pk=pk).state not in DECIDED:
        raise Refusal(_("This petition cannot be joined to others now."))
    done = joining.join(request.user, pk, values["revision"], values["same"])
    if done.left_out:
        messages.warning(request, _("Some reports were left out: they had changed, or cannot go to that unit."))
    return success(request, _("The reports were grouped."), "petition", pk)


def undo(request: StaffRequest, pk: int, joining_id: int) -> HttpResponse:
    petition, too_late = joining.undo(request.user, pk, joining_id)
    return render_claimed(request, petition, undone=True, too_late=too_late)


def leave(request: StaffRequest, pk: int) -> HttpResponse:
    joining.leave(request.user, pk)
    if request.htmx:
        return related(request, pk)
    return success(request, _("The petition is no longer in a group."), "petition", pk)


def current_spikes(request: StaffRequest) -> HttpResponse:
    context = {"spikes": spikes.current(request.user), "days": spikes.DAYS}
    return render(request, "groups/spikes.html", context)


@compiled
def _decidable(petition_id: int, user_id: int, unit_ids: list[int], now: datetime) -> QuerySet[Petition]:
    return Petition.objects.filter(scope.decidable(user_id, unit_ids, now), pk=petition_id)


@compiled
def _memberships(petition_id: int) -> QuerySet[Membership]:
    return Membership.objects.filter(petition=petition_id)


def _membership(user: User, petition: Petition) -> dict[str, Any]:
    """A group of which the person can count no other member is not shown, or it would give a secret one away."""
    membership = next(iter(_memberships(petition.pk)), None)
    size = candidates.sizes(user, [membership.group_id]).get(membership.group_id, 0) if membership else 0
    return {"membership": membership if size > 1 and not petition.is_blind_for(user) else None, "size": size}


def _listed(user: User, petition: Petition, found: list[Candidate]) -> dict[str, Any]:
    petitions = [each.petition for each in found]
    decided = sorted((each for each in petitions if each.state in DECIDED), key=joining.precedence)
    waiting = [each for each in petitions if each.state not in DECIDED]
    several = {each.pk for each in waiting if (made := scoring.latest(each)) and made.prediction.get("parts")}

    def obstacle(other: Petition) -> str:
        if other in decided:
            return ""
        if other.unit_id not in user.unit_ids and not Petition.objects.decidable_by(user).contains(other):
            return _("Only the prosecutors of %(unit)s can decide this petition.") % {"unit": other.unit}
        if (holder := claims.holder(other)) and holder != user:
            return _("%(who)s is reviewing this petition now.") % {"who": holder}
        return "" if other.state == State.WAITING else other.get_state_display()

    rows = [
        Row(each, decided.index(other) if other in decided else None, obstacle(other), other.pk in several)
        for each, other in zip(found, petitions, strict=True)
    ]
    audit.record_each(user, history.LISTED, (each.petition.pk for each in found if each.is_readable))
    audit.record_each(user, history.LOCATED, (each.petition.pk for each in found if not each.is_readable))
    # Who already has the fact comes first, however long the list.
    likely = sorted((row for row in rows if row.candidate.is_likely), key=lambda row: row.precedence is None)
    return {"petition": petition, "likely": likely, "others": [row for row in rows if not row.candidate.is_likely]}

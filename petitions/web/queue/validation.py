"""The validation queue. Each action answers with the next petition, and only once it has committed."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django_htmx.http import trigger_client_event

from petitions.groups import candidates
from petitions.lib.errors import Conflict
from petitions.office import audit
from petitions.office.models import Area
from petitions.office.models.areas import area_with_code
from petitions.records import history
from petitions.records.closing import ClosingReason
from petitions.records.models import Outcome, Petition, State
from petitions.records.states import TO_REVIEW
from petitions.review import claims, corrections, decisions, labelling, queue
from petitions.web.advice import advice_on
from petitions.web.forms import cleaned
from petitions.web.permissions import StaffRequest
from petitions.web.queue import offers
from petitions.web.queue.page import ForwardForm, render_claimed, render_next, render_opened, with_routes


class AreaField(forms.CharField):
    """Finds an area by its code, at a fraction of the cost of a ModelChoiceField."""

    def clean(self, value: Any) -> Area | None:
        if not (code := super().clean(value)):
            return None
        if not (found := area_with_code(code)):
            raise forms.ValidationError(_("There is no such area."))
        return found[0]


class DecisionForm(forms.Form):
    revision = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    suggestion = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1)
    area = AreaField(required=False, strip=False)
    secondary = forms.ModelMultipleChoiceField(Area.objects.all(), required=False)
    outcome = forms.TypedChoiceField(choices=Outcome.choices, coerce=Outcome, required=False, empty_value=None)
    reason = forms.TypedChoiceField(
        choices=ClosingReason.choices, coerce=ClosingReason, required=False, empty_value=None
    )
    note = forms.CharField(label=_("Note"), required=False)


class ConfirmForm(forms.Form):
    decision = forms.IntegerField(required=False)


def choice_in(values: dict[str, Any]) -> labelling.Choice:
    return labelling.Choice(values["area"], values["secondary"], values["outcome"], reason=values["reason"])


def next_petition(request: StaffRequest) -> HttpResponse:
    return render_next(request)


def review(request: StaffRequest, pk: int) -> HttpResponse:
    """Open a given petition, whatever its place in the queue."""
    petition = get_object_or_404(Petition.objects.decidable_by(request.user), pk=pk)
    if petition.state not in TO_REVIEW:
        return redirect(petition)
    return render_claimed(request, petition)


def decide(request: StaffRequest, pk: int) -> HttpResponse:
    values = cleaned(DecisionForm, request.POST)
    choice = choice_in(values)
    try:
        decision = decisions.decide(
            request.user, pk, values["revision"], choice, suggestion_id=values["suggestion"], note=values["note"]
        )
    except Conflict as conflict:
        return render_next(request, conflict=conflict, unsaved_note=values["note"])
    if decision.petition.state == State.CONFIRMING:
        return render_opened(request, decision.petition)
    response = render_next(request, last=decision)
    return trigger_client_event(response, "answered") if decision.petition.urgent else response


def confirm(request: StaffRequest, pk: int) -> HttpResponse:
    """Accept the destination that the rules give or, with a `unit`, choose another."""
    try:
        if "unit" in request.POST:
            petition = decisions.forward_by_hand(request.user, pk, **cleaned(ForwardForm, request.POST))
        else:
            shown = cleaned(ConfirmForm, request.POST)["decision"]
            petition = decisions.confirm_destination(request.user, pk, shown)
    except Conflict as conflict:
        return render_next(request, conflict=conflict, unsaved_note=request.POST.get("reason"))
    return render_next(request, last=labelling.current_decision(petition))


def correct(request: StaffRequest, pk: int) -> HttpResponse:
    """Confirm offers, name the municipality, or undo either. The petition stays on the screen."""
    values = cleaned(offers.CorrectionForm, request.POST)
    undoing = values.pop("undoing", False)
    try:
        petition, earlier = corrections.correct(request.user, pk, **values)
    except Conflict as conflict:
        petition = get_object_or_404(Petition.objects.decidable_by(request.user), pk=pk)
        if petition.state not in TO_REVIEW:
            return render_next(request, conflict=conflict)
        return render_claimed(request, petition, not_corrected=conflict)
    return render_claimed(request, petition, undo_values=None if undoing else offers.as_posted(earlier))


def skip(request: StaffRequest, pk: int) -> HttpResponse:
    if note := request.POST.get("note", "").strip():
        history.add_note(request.user, pk, note)
    queue.skip(request.user, pk)
    return render_next(request)


def unskip(request: StaffRequest) -> HttpResponse:
    queue.unskip(request.user)
    return redirect("queue")


def undo(request: StaffRequest, pk: int, decision_id: int) -> HttpResponse:
    petition = decisions.undo(request.user, pk, decision_id)
    claims.release(request.user, keep=pk)
    return render_opened(request, petition, undone=True) if request.htmx else redirect("review", pk)


def take_over(request: StaffRequest, pk: int) -> HttpResponse:
    claims.take_over(request.user, pk)
    return redirect("review", pk)


def late_advice(request: StaffRequest, pk: int) -> HttpResponse:
    """For a petition that was opened before a worker had read it."""
    petition = get_object_or_404(Petition.objects.decidable_by(request.user), pk=pk)
    context = advice_on(request.user, petition)
    if context["suggestion"] is None:
        return HttpResponse(status=204)
    audit.record(request.user, history.OPENED, pk)
    return render(request, "queue/choices.html#late", with_routes(context))


def similar(request: StaffRequest, pk: int) -> HttpResponse:
    petition = get_object_or_404(Petition.objects.visible_to(request.user), pk=pk)
    cases = candidates.precedents(request.user, petition)
    audit.record_each(request.user, history.LISTED, (case.pk for case in cases))
    return render(request, "queue/similar.html", {"cases": cases})

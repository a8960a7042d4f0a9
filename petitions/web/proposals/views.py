"""An aide's queue. It has the keys of the prosecutors', and each answer is only a proposal."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from petitions.lib.errors import Conflict
from petitions.records import history
from petitions.records.models import Petition
from petitions.review import corrections, proposals, queue
from petitions.review.focus import Focus
from petitions.web.forms import cleaned
from petitions.web.pagination import capped_count
from petitions.web.permissions import StaffRequest
from petitions.web.queue import narrowing, offers, page
from petitions.web.queue.validation import DecisionForm, choice_in


def next_petition(request: StaffRequest) -> HttpResponse:
    return _render_next(request)


def prepare(request: StaffRequest, pk: int) -> HttpResponse:
    """Open a given petition. If it is not this aide's to prepare, its own page shows where it stands."""
    petition = get_object_or_404(Petition.objects.visible_to(request.user), pk=pk)
    reserved = proposals.reserve(request.user, pk)
    return _render(request, reserved) if reserved else redirect(petition)


def propose(request: StaffRequest, pk: int) -> HttpResponse:
    values = cleaned(DecisionForm, request.POST)
    try:
        proposal = proposals.propose(request.user, pk, values["revision"], choice_in(values), values["note"])
    except Conflict as conflict:
        return _render_next(request, conflict=conflict, unsaved_note=values["note"])
    return _render_next(request, last=proposal)


def withdraw(request: StaffRequest, pk: int) -> HttpResponse:
    proposals.withdraw(request.user, pk)
    return _render_again(request, pk, undone=True)


def correct(request: StaffRequest, pk: int) -> HttpResponse:
    values = cleaned(offers.CorrectionForm, request.POST)
    undoing = values.pop("undoing", False)
    try:
        _petition, earlier = corrections.correct(request.user, pk, **values)
    except Conflict as conflict:
        return _render_again(request, pk, not_corrected=conflict)
    return _render_again(request, pk, undo_values=None if undoing else offers.as_posted(earlier))


def skip(request: StaffRequest, pk: int) -> HttpResponse:
    if proposals.within_reach(request.user).filter(pk=pk).exists():  # a prosecutor may have taken it meanwhile
        if note := request.POST.get("note", "").strip():
            history.add_note(request.user, pk, note)
        queue.skip(request.user, pk)
    return _render_next(request)


def unskip(request: StaffRequest) -> HttpResponse:
    queue.unskip(request.user)
    return redirect("prepare")


def _focus(request: StaffRequest) -> Focus:
    """Someone who is also a prosecutor may have narrowed that queue to what is already prepared."""
    return narrowing.focus_of(request)._replace(prepared=False)


def _render_next(request: StaffRequest, **context: Any) -> HttpResponse:
    return _render(request, queue.reserve_next(request.user, _focus(request)), **context)


def _render_again(request: StaffRequest, pk: int, **context: Any) -> HttpResponse:
    petition = proposals.reserve(request.user, pk)
    return _render(request, petition, **context) if petition else _render_next(request)


def _render(request: StaffRequest, petition: Petition | None, **context: Any) -> HttpResponse:
    user, focus = request.user, _focus(request)
    waiting = proposals.to_prepare(user)
    context["waiting"] = capped_count(waiting)
    context["focus"] = narrowing.describe(focus)
    if focus.is_set:
        context["in_focus"] = capped_count(waiting.filter(focus.condition()))
    if petition:
        context |= page.about(user, petition) | {"awaits_model": False}
    else:
        context["skipped"] = capped_count(waiting.filter(pk__in=queue.skips(user)))
    return page.respond(request, "prepare", "proposals/prepare.html", context)

"""Splitting a petition, sharing out what came later, and undoing the split."""

from typing import Any, NamedTuple

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from petitions.office import audit
from petitions.office.models import Area, User
from petitions.records import history, parts, states
from petitions.records.models import Petition, State
from petitions.review import claims
from petitions.routing.rules import routes_for
from petitions.splitting import splits
from petitions.splitting.shares import MAX_PARTS, Material
from petitions.suggestions import scoring
from petitions.web.forms import cleaned
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import success
from petitions.web.splitting import editor


class RevisionForm(forms.Form):
    revision = forms.IntegerField(min_value=0, max_value=2**31 - 1)


class PartLine(NamedTuple):
    petition: Petition
    is_readable: bool
    is_located: bool  # whether a look-up would tell this person where it is


@require_http_methods(["GET", "POST"])
def split(request: StaffRequest, pk: int) -> HttpResponse:
    user = request.user
    if request.method == "POST":
        splits.split(user, pk, cleaned(RevisionForm, request.POST)["revision"], *editor.read_shares(request.POST))
        return redirect("split_done", pk)
    petition = get_object_or_404(Petition.objects.decidable_by(user), pk=pk)
    if petition.state == State.SPLIT:
        return redirect("split_done", pk)
    splits.require_splittable(user, petition)
    if petition.state in states.TO_REVIEW and claims.claim(user, petition):
        claims.release(user, keep=pk)
    suggestion = scoring.latest(petition) if scoring.may_show(user, petition) else None
    return _render_editor(
        request, Material.whole(petition), suggestion.prediction.get("parts", []) if suggestion else []
    )


@require_http_methods(["GET", "POST"])
def pass_on(request: StaffRequest, pk: int) -> HttpResponse:
    user = request.user
    petition = get_object_or_404(Petition.objects.decidable_by(user).filter(state=State.SPLIT), pk=pk)
    if request.method == "POST":
        ids = [int(each) for each in request.POST.getlist("existing") if each.isdecimal() and len(each) < 18]
        revision = cleaned(RevisionForm, request.POST)["revision"]
        splits.pass_on(user, pk, revision, *editor.read_shares(request.POST, ids))
        return success(request, _("The later information was passed on."), petition)
    material = Material.added_since(petition.split)
    if material.is_empty:
        return redirect(petition)
    return _render_editor(request, material, [], lines_of(user, petition)[:MAX_PARTS])


@require_GET
def done(request: StaffRequest, pk: int) -> HttpResponse:
    petition = get_object_or_404(splits.answerable_by(request.user), pk=pk)
    if petition.state != State.SPLIT:
        return redirect(petition)
    return render(request, "splitting/done.html", {"petition": petition, **links_of(request.user, petition)})


def undo(request: StaffRequest, pk: int) -> HttpResponse:
    petition = splits.undo(request.user, pk, cleaned(RevisionForm, request.POST)["revision"])
    return success(request, _("Split undone. Its parts were withdrawn."), "review", petition.pk)


def links_of(user: User, petition: Petition) -> dict[str, Any]:
    """What a petition's page says of the one that it was split from, and of its own parts."""
    context: dict[str, Any] = {}
    if originals := parts.originals_of(petition):
        readable = Petition.objects.visible_to(user).filter(pk=originals[0].pk).exists()
        context |= {"original": originals[0], "may_read_original": readable}
    if petition.state == State.SPLIT:
        context |= {
            "part_lines": lines_of(user, petition),
            "split_is_undoable": not splits.obstacle_to_undo(petition),
            "has_late_additions": not Material.added_since(petition.split).is_empty,
        }
    return context


def lines_of(user: User, petition: Petition) -> list[PartLine]:
    current = Petition.objects.filter(pk__in=[part.pk for part in parts.current(petition)])
    readable, located = (
        set(rows.values_list("pk", flat=True)) for rows in (current.visible_to(user), current.countable_by(user))
    )
    listed = list(current.known_to(user).select_related("area", "unit", "destination").order_by("pk"))
    history.log_located(user, [part for part in listed if part.pk in located])
    return [PartLine(part, part.pk in readable, part.pk in located) for part in listed]


def _render_editor(
    request: StaffRequest, material: Material, proposal: editor.Proposal, existing: list[PartLine] | None = None
) -> HttpResponse:
    petition, existing = material.petition, existing or []
    audit.record(request.user, history.OPENED, petition.pk)
    areas = list(Area.objects.active())
    # A destination is a hint, which a blind review must not have.
    routes = {} if petition.is_blind_for(request.user) else routes_for(petition, [area.code for area in areas])
    proposed, lines = dict(enumerate(proposal, 1)), dict(enumerate(existing, 1))
    context = {
        "petition": petition,
        "sections": editor.sections(material, proposal),
        "numbers": editor.NUMBERS,
        "columns": [(n, proposed.get(n, {}).get("label"), lines.get(n)) for n in editor.NUMBERS],
        "choices": [(area, routes.get(area.code)) for area in areas],
        "existing": existing,
        "is_proposed": bool(proposal),
    }
    return render(request, "splitting/editor.html", context)

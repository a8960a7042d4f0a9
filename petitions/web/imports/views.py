"""From a spreadsheet to a trained model, with no terminal: send, check, import, train."""

from contextlib import suppress
from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django_htmx.http import HttpResponseClientRefresh

from petitions.imports import checks, loading, undoing, uploads
from petitions.imports.models import Import
from petitions.imports.preview import preview
from petitions.imports.rejections import rejected_rows
from petitions.imports.tasks import work_on_imports
from petitions.jobs.models import Heartbeat
from petitions.jobs.queues import LONG, enqueue
from petitions.learning import runs
from petitions.lib import limits
from petitions.lib.errors import Conflict, Refusal
from petitions.records.models import Petition
from petitions.web.imports.forms import ChoicesForm, LabelsForm
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import download, paginate, uploaded

STEPS = (_("Send the file"), _("Check it"), _("Import"), _("Train and see the result"))
PAGE_SIZE = 20
REJECTIONS_SHOWN = 10


def imports(request: StaffRequest) -> HttpResponse:
    error = None
    if request.method == "POST":
        try:
            return redirect(uploads.receive(request.user, uploaded(request)))
        except Refusal as refusal:
            error = refusal
    others_drafts = Import.objects.filter(state=Import.State.DRAFT).exclude(user=request.user)
    listed = Import.objects.exclude(pk__in=others_drafts).select_related("user")
    page = paginate(request, listed, PAGE_SIZE)
    context = {"page": page, "error": error, "limit": limits.TABLE_BYTES, "steps": STEPS}
    return render(request, "imports/list.html", context)


def import_detail(request: StaffRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Import, pk=pk)
    if batch.state == Import.State.DRAFT:
        return _draft(request, _own_import(request, pk))
    if request.method == "POST":  # the second half of a double click
        return redirect(batch)
    context = _progress(batch)
    if batch.user_id == request.user.pk:
        context["rejections"] = batch.rejected_rows.defer("cells")[:REJECTIONS_SHOWN]
    if batch.state == Import.State.DONE:
        imported = Petition.objects.filter(batch=pk)
        context |= {"unscreened": imported.filter(screened=False).exists(), "run": runs.active_training()}
        context["labelled"] = imported.exclude(imported_area=None).exists()
    return render(request, "imports/import.html", context)


def _own_import(request: StaffRequest, pk: int) -> Import:
    """Administrators read no petitions, so a file's content is shown only to whoever sent it."""
    return get_object_or_404(Import, pk=pk, user=request.user)


def _draft(request: StaffRequest, batch: Import) -> HttpResponse:
    summary = uploads.summary_of(batch)
    form = ChoicesForm(request.POST or None, batch, summary)
    is_valid = form.is_valid()
    labels = LabelsForm(request.POST or None, batch, summary)  # after the other, which says where the labels are
    labels.is_valid()
    context: dict[str, Any] = {"batch": batch, "form": form, "labels": labels, "total": summary.total}
    try:
        if is_valid and "start" in request.POST:
            with suppress(Conflict):
                loading.begin(batch, summary)
            enqueue(work_on_imports)
            return redirect(batch)
        if "text" in batch.mapping:
            checks.check(batch, summary)
            context["new_areas"] = checks.areas_to_create(batch, summary)
            context["preview"] = preview(batch, summary, context["new_areas"])
    except Refusal as refusal:
        context["error"] = refusal
    if form.is_bound:
        uploads.remember_choices(batch)
    context["steps"] = STEPS
    return render(request, f"imports/draft.html{'#choices' if request.htmx else ''}", context)


def _progress(batch: Import) -> dict[str, Any]:
    return {"batch": batch, "steps": STEPS, "is_stalled": batch.is_busy and not Heartbeat.is_up(LONG)}


def progress(request: StaffRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Import, pk=pk)
    if not batch.is_busy:
        return HttpResponseClientRefresh()
    return render(request, "imports/import.html#progress", _progress(batch))


def rejected(request: StaffRequest, pk: int) -> StreamingHttpResponse:
    return download(rejected_rows(_own_import(request, pk)), f"linhas-recusadas-{pk}", "csv")


def undo(request: StaffRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Import, pk=pk)
    undoing.request_undo(request.user, batch)
    enqueue(work_on_imports)
    return redirect(batch)


def discard(request: StaffRequest, pk: int) -> HttpResponse:
    for batch in Import.objects.filter(pk=pk, user=request.user):
        uploads.discard_draft(batch)
    return redirect("imports")

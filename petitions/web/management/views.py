"""Each unit's backlog, and reassigning one."""

import uuid

from django import forms
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.administration import backlog as reassigning
from petitions.office.models import Unit
from petitions.records.models import Petition
from petitions.records.models.notes import MAX_NOTE
from petitions.reports.workload import workload
from petitions.routing.models import Move, Reassignment
from petitions.web.forms import Checkboxes, posted, refusal_on, textarea
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import success

ORDERS_SHOWN = 10


class ReassignmentForm(forms.Form):
    key = forms.UUIDField(initial=uuid.uuid4, widget=forms.HiddenInput)
    source = forms.ModelChoiceField(Unit.objects.filter(outside=False, active=True), label=_("From the unit"))
    held = forms.BooleanField(label=_("Petitions that it has to decide or deliver"), initial=True, required=False)
    incoming = forms.BooleanField(
        label=_("Petitions sent to it and not yet received"), initial=True, required=False
    )
    only_overdue = forms.BooleanField(label=_("Only those past the deadline"), required=False)
    targets = Checkboxes(
        Unit.objects.filter(outside=False, active=True),
        label=_("To the units"),
        help_text=_("Several share the petitions by draw. Tick the unit itself too, and it keeps a share."),
        widget=forms.CheckboxSelectMultiple(attrs={"class": "long-list"}),
    )
    reason = forms.CharField(
        label=_("Reason"),
        help_text=_("It goes into each petition's history."),
        max_length=MAX_NOTE,
        widget=textarea(2),
    )


def backlog(request: StaffRequest) -> HttpResponse:
    orders = Reassignment.objects.select_related("user", "source", "undo").prefetch_related("targets")
    latest = list(orders.order_by("-pk")[:ORDERS_SHOWN])
    moves = Move.objects.filter(Petition.objects.countable_by(request.user).as_exists(), reassignment__in=latest)
    moved = dict(moves.values_list("reassignment").annotate(Count("pk")))
    context = {"workload": workload(request.user), "orders": [(each, moved.get(each.pk, 0)) for each in latest]}
    return render(request, "management/backlog.html", context)


def reassign(request: StaffRequest) -> HttpResponse:
    form = ReassignmentForm(posted(request), initial={"source": request.GET.get("source")})
    if form.is_valid():
        with refusal_on(form):
            reassigning.reassign(request.user, **form.cleaned_data)
            return success(request, gettext("Reassignment recorded."), "backlog")
    return render(request, "management/reassign.html", {"form": form})


def undo(request: StaffRequest, pk: int) -> HttpResponse:
    reassigning.undo(request.user, pk)
    return success(request, gettext("Reassignment undone."), "backlog")

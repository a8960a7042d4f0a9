"""One petition with its history, and covering or revealing what identifies the petitioner."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from petitions.office import audit
from petitions.office.models import Area, Role
from petitions.privacy import secrecy, withholding
from petitions.records import history
from petitions.records.models import Petition
from petitions.review import decisions
from petitions.web.advice import advice_on
from petitions.web.permissions import READERS, StaffRequest, roles_required
from petitions.web.petitions import actions
from petitions.web.petitions.events import describe


@roles_required(*READERS)
def detail(request: StaffRequest, pk: int) -> HttpResponse:
    user = request.user
    visible = Petition.objects.visible_to(user).select_related("area", "clerk_area", "unit", "destination")
    petition = get_object_or_404(visible, pk=pk)
    answers_for_it = Petition.objects.decidable_by(user).filter(pk=pk).exists()
    areas = Area.objects.in_bulk()
    audit.record(user, history.OPENED, pk)
    context = advice_on(user, petition) | {
        "answers_for_it": answers_for_it,
        "actions": actions.offered(user, petition, answers_for_it=answers_for_it),
        "undoable": decisions.undoable(petition) if answers_for_it else None,
        "secondary_areas": [areas[code] for code in petition.secondary_areas if code in areas],
        "events": [describe(entry, areas) for entry in history.events(petition)],
        "covered_by_hand": withholding.covered_by_hand(petition) if user.is_prosecutor else [],
    }
    return render(request, "petitions/detail.html", context)


@roles_required(Role.PROSECUTOR)
@require_POST
def reveal(request: StaffRequest, pk: int) -> HttpResponse:
    petition = secrecy.reveal_identity(request.user, pk, request.POST.get("reason", ""))
    notes = [note.text for note in petition.notes.order_by("pk") if petition.readable(note.text) != note.text]
    return render(request, "petitions/covering.html#revealed", {"petition": petition, "notes": notes})


@roles_required(*READERS)
@require_POST
def cover(request: StaffRequest, pk: int) -> HttpResponse:
    withholding.cover(request.user, pk, request.POST.get("passage", ""))
    messages.success(request, _("Passage covered."))
    return redirect("petition", pk)


@roles_required(Role.PROSECUTOR)
@require_POST
def uncover(request: StaffRequest, pk: int) -> HttpResponse:
    withholding.uncover(request.user, pk, request.POST.get("key", ""), request.POST.get("reason", ""))
    messages.success(request, _("The passage is no longer covered by hand."))
    return redirect("petition", pk)


urlpatterns = [
    path("atendimentos/<int:pk>/", detail, name="petition"),
    path("atendimentos/<int:pk>/identidade/", reveal, name="reveal"),
    path("atendimentos/<int:pk>/ocultar/", cover, name="cover"),
    path("atendimentos/<int:pk>/mostrar/", uncover, name="uncover"),
]

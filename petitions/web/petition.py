"""One petition with its history, and correcting its record."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from petitions.intake import amendment
from petitions.office import audit
from petitions.office.models import Area, Municipality, Role
from petitions.privacy import secrecy
from petitions.records import history
from petitions.records.models import Petition
from petitions.review import decisions, labelling
from petitions.web import actions, reading
from petitions.web.events import describe
from petitions.web.forms import posted, refusal_on
from petitions.web.guards import READERS, StaffRequest, for_roles
from petitions.web.petition_forms import CorrectionForm


@for_roles(*READERS)
def detail(request: StaffRequest, pk: int) -> HttpResponse:
    user = request.user
    petition = get_object_or_404(Petition.objects.visible_to(user), pk=pk)
    answers_for_it = Petition.objects.answered_for_by(user).filter(pk=pk).exists()
    areas = Area.objects.in_bulk()
    undoable = answers_for_it and petition.state in decisions.UNDOABLE and not petition.acknowledged_at
    audit.record(user, history.OPENED, pk)
    context = reading.advice_on(user, petition) | {
        "answers_for_it": answers_for_it,
        "actions": actions.offered(user, petition, answers_for_it=answers_for_it),
        "undoable": labelling.standing(petition) if undoable else None,
        "secondary_areas": [areas[code] for code in petition.secondary_areas if code in areas],
        "events": [describe(entry, areas) for entry in history.events(petition)],
        "earlier_texts": petition.earlier_texts.order_by("-pk"),
    }
    return render(request, "petitions/detail.html", context)


@for_roles(*READERS)
def correct(request: StaffRequest, pk: int) -> HttpResponse:
    petition = get_object_or_404(Petition.objects.visible_to(request.user), pk=pk)
    audit.record(request.user, history.OPENED, pk)
    form = CorrectionForm(posted(request), instance=petition)
    if form.is_valid():
        with refusal_on(form):
            amendment.amend(request.user, pk, **form.cleaned_data)
            messages.success(request, _("Record corrected."))
            return redirect(Petition.objects.visible_to(request.user).filter(pk=pk).first() or "home")
    municipalities = Municipality.objects.values_list("name", flat=True)
    context = {"petition": petition, "form": form, "municipalities": municipalities}
    return render(request, "petitions/correct.html", context)


@for_roles(Role.PROSECUTOR)
@require_POST
def reveal(request: StaffRequest, pk: int) -> HttpResponse:
    petition = secrecy.reveal_identity(request.user, pk, request.POST.get("reason", ""))
    return render(request, "petitions/detail.html#revealed", {"petition": petition})


urlpatterns = [
    path("atendimentos/<int:pk>/", detail, name="petition"),
    path("atendimentos/<int:pk>/corrigir/", correct, name="correct"),
    path("atendimentos/<int:pk>/identidade/", reveal, name="reveal"),
]

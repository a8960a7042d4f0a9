"""Fragments that tell the person at the counter whom to call."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from petitions.records.models import Petition
from petitions.web.permissions import READERS, StaffRequest, roles_required


@roles_required(*READERS)
def urgency(request: StaffRequest, pk: int) -> HttpResponse:
    """A page asks for this again until its petition has been screened."""
    petition = get_object_or_404(Petition.objects.visible_to(request.user), pk=pk)
    return render(request, "components/urgency.html#state", {"petition": petition})


@roles_required(*READERS)
def to_call(request: StaffRequest) -> HttpResponse:
    """For the unit chosen in the intake form."""
    chosen = {str(pk): pk for pk in request.user.unit_ids}.get(request.GET.get("unit", ""))
    return render(request, "intake/to_call.html#people", {"unit_id": chosen})


urlpatterns = [
    path("atendimentos/<int:pk>/urgencia/", urgency, name="petition_urgency"),
    path("novo/quem-avisar/", to_call, name="to_call"),
]

"""The receipt, and the notice on it that says whether screening found the petition urgent."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from petitions.answers import acknowledgement
from petitions.office import audit
from petitions.office.models import Office
from petitions.records import history
from petitions.records.models import Petition
from petitions.web.answers.staff import code_context
from petitions.web.permissions import StaffRequest


def receipt(request: StaffRequest, pk: int) -> HttpResponse:
    petition = _petition(request, pk)
    code = code_context(acknowledgement.code_for_receipt(request.user, petition))
    return render(request, "intake/receipt.html", {"petition": petition, "office": Office.get(), **code})


def urgency(request: StaffRequest, pk: int) -> HttpResponse:
    """Polled until the petition has been screened."""
    return render(request, "components/urgency.html#state", {"petition": _petition(request, pk)})


def _petition(request: StaffRequest, pk: int) -> Petition:
    petition = get_object_or_404(Petition.objects.receipt_for(request.user), pk=pk)
    if petition.urgent and (petition.urgent_evidence or petition.alarming_addition):
        audit.record(request.user, history.LISTED, pk)  # the notice quotes it, which is a read
    return petition

"""Correcting a petition's record."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from petitions.intake.amendment import amend
from petitions.lib.limits import RECORDING_BYTES
from petitions.office import audit
from petitions.records import history
from petitions.records.models import Petition
from petitions.web.forms import posted, refusal_on
from petitions.web.permissions import StaffRequest
from petitions.web.petitions.forms import CorrectionForm
from petitions.web.shortcuts import back_to_petition


def correct(request: StaffRequest, pk: int) -> HttpResponse:
    petition = get_object_or_404(Petition.objects.visible_to(request.user), pk=pk)
    audit.record(request.user, history.OPENED, pk)
    form = CorrectionForm(request.user, posted(request), petition)
    if form.is_valid():
        with refusal_on(form):
            amend(request.user, pk, **form.correction())
            return back_to_petition(request, pk, _("Record corrected."))
    context = {"petition": petition, "form": form, "file_limit": RECORDING_BYTES}
    return render(request, "petitions/correct.html", context)

"""Exporting the filtered list of petitions."""

from django import forms
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from petitions.exports import files
from petitions.lib.errors import Refusal
from petitions.records.filters import PetitionFilter
from petitions.records.models import Petition
from petitions.web.forms import cleaned
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import download


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(name, name) for name in files.CONTENT_TYPES], required=False)
    masked = forms.BooleanField(required=False)


@require_GET
def export(request: StaffRequest) -> StreamingHttpResponse:
    options = cleaned(ExportForm, request.GET)
    chosen = PetitionFilter(request.GET, Petition.objects.visible_to(request.user))
    if not chosen.is_valid():  # or the file would hold more than was asked for
        raise Refusal(_("The filter “%(name)s” was not understood.") % {"name": min(chosen.errors)})
    format = options["format"] or "csv"
    pieces = files.export(request.user, chosen.qs, format, masked=options["masked"])
    return download(pieces, f"atendimentos-{timezone.localdate()}", format)

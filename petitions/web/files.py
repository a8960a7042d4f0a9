"""Files that go out of, and come into, the petitions' pages."""

from collections.abc import Iterator

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import StreamingHttpResponse
from django.urls import path
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from petitions.exports import files
from petitions.lib.errors import Refusal
from petitions.records.filters import PetitionFilter
from petitions.records.models import Petition
from petitions.web.forms import cleaned
from petitions.web.guards import READERS, StaffRequest, for_roles


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(name, name) for name in files.CONTENT_TYPES], required=False)
    masked = forms.BooleanField(required=False)


def download(pieces: Iterator[bytes], name: str, format: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.{format}")}
    return StreamingHttpResponse(pieces, content_type=files.CONTENT_TYPES[format], headers=headers)


def uploaded(request: StaffRequest) -> UploadedFile:
    if not isinstance(upload := request.FILES.get("file"), UploadedFile):
        raise Refusal(_("Choose a file."))
    return upload


@require_GET
@for_roles(*READERS)
def export(request: StaffRequest) -> StreamingHttpResponse:
    options = cleaned(ExportForm, request.GET)
    chosen = PetitionFilter(request.GET, Petition.objects.visible_to(request.user))
    if not chosen.is_valid():  # or the file would hold more than was asked for
        raise Refusal(_("The filter “%(name)s” was not understood.") % {"name": min(chosen.errors)})
    format = options["format"] or "csv"
    pieces = files.export(request.user, chosen.qs, format, masked=options["masked"])
    return download(pieces, f"atendimentos-{timezone.localdate()}", format)


urlpatterns = [path("exportar/", export, name="export")]

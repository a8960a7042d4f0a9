"""Uploading and downloading a petition's documents."""

from django.http import FileResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from petitions.intake import attachments, reading
from petitions.lib.errors import Refusal
from petitions.lib.filetypes import RECORDINGS, Kind
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import uploaded


def read_document(request: StaffRequest) -> JsonResponse:
    try:
        stored, turn = reading.read_for_form(request.user, uploaded(request))
    except Refusal as refusal:
        return JsonResponse({"error": str(refusal)}, status=400)
    notes = {
        _("Audio and video are not read. Write in the account what it holds."): stored.kind in RECORDINGS,
        _("It will be read after you save."): stored.kind == Kind.SPREADSHEET,
        _("Its text was read by machine. Check it against the original."): turn.machine_read,
        _("Pages that will be read after you save: %(count)s.")
        % {"count": turn.scans - turn.scans_read}: not turn.is_last,
    }
    unread = [*(f"{stored.filename}: {note}" for note, applies in notes.items() if applies), *turn.unread]
    return JsonResponse({"id": stored.pk, "filename": stored.filename, "text": turn.text, "unread": unread})


@require_GET
def attachment(request: StaffRequest, pk: int) -> FileResponse:
    return attachments.download(request.user, pk)

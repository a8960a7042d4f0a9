"""Uploading and downloading a petition's documents."""

from django.http import FileResponse, JsonResponse
from django.views.decorators.http import require_GET

from petitions.intake import attachments
from petitions.lib.errors import Refusal
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import uploaded


def read_document(request: StaffRequest) -> JsonResponse:
    try:
        stored, found = attachments.upload(request.user, uploaded(request))
    except Refusal as refusal:
        return JsonResponse({"error": str(refusal)}, status=400)
    return JsonResponse({"id": stored.pk, "filename": stored.filename, "text": found.text, "unread": found.unread})


@require_GET
def attachment(request: StaffRequest, pk: int) -> FileResponse:
    """Always a download, so that nothing in the file runs on our pages' origin."""
    stored = attachments.fetch(request.user, pk)
    content = stored.file.storage.open(stored.file.name)
    return FileResponse(
        content, as_attachment=True, filename=stored.filename, content_type="application/octet-stream"
    )

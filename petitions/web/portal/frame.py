"""The crest and the quick exit, which every public page has."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from petitions.portal.models import Portal


def crest(request: HttpRequest) -> FileResponse:
    if not (stored := Portal.get().crest):
        raise Http404
    return FileResponse(stored.open("rb"), content_type="image/png")


def leave(request: HttpRequest) -> HttpResponse:
    """Without JavaScript. The header drops the pages that the browser holds in memory for its Back button."""
    response = redirect(Portal.get().exit_url)
    response["Clear-Site-Data"] = '"cache"'
    return response

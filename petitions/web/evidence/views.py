"""Attaching files to a saved petition, and showing them beside its account."""

import re

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from petitions.intake import attachments, previews, reading
from petitions.office import audit
from petitions.records import history
from petitions.records.models import Attachment, Petition
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import success


def attach(request: StaffRequest, pk: int) -> HttpResponse:
    attachments.attach(request.user, pk, request.FILES.getlist("files"))
    return _back_to(request, pk, _("Attached."))


def read_again(request: StaffRequest, pk: int) -> HttpResponse:
    return _back_to(request, reading.read_again(request.user, pk).pk, _("The file will be read again."))


@require_GET
def status(request: StaffRequest, pk: int) -> HttpResponse:
    """A file's tile, which asks for itself again while a worker is still at it."""
    attachment = get_object_or_404(Attachment, pk=pk)
    attachment.petition = attachments.petition_of(request.user, attachment)
    if not audit.entries_by(request.user, [attachment.petition.pk]).exists():  # once, however often it asks
        audit.record(request.user, history.LISTED, attachment.petition.pk)
    context = {"attachment": attachment, "petition": attachment.petition, "refreshed": True}
    return render(request, "evidence/tile.html", context | {"was_unread": "lendo" in request.GET})


@require_GET
def viewer(request: StaffRequest, pk: int) -> HttpResponse:
    attachment = previews.find(request.user, pk)
    files = Attachment.objects.filter(petition=attachment.petition).order_by("pk").values_list("pk", "pages")
    pages = [(each, page) for each, count in files for page in range(1, count + 1)]
    if (shown := (pk, _page(request))) not in pages:
        raise Http404
    place = pages.index(shown)
    context = {"attachment": attachment, "page": shown[1]}
    if len(pages) > 1:
        context |= {"previous": pages[place - 1], "following": pages[(place + 1) % len(pages)]}
    return render(request, "evidence/viewer.html", context)


@require_GET
def preview(request: StaffRequest, pk: int) -> HttpResponse:
    content, media_type = previews.fetch(request.user, pk, _page(request))
    headers = {"Accept-Ranges": "bytes"}  # without ranges, a browser's player cannot seek
    asked = re.fullmatch(r"bytes=([0-9]{1,12})-([0-9]{0,12})", request.headers.get("Range", ""))
    if asked and (part := content[(start := int(asked[1])) : int(asked[2] or len(content)) + 1]):
        headers["Content-Range"] = f"bytes {start}-{start + len(part) - 1}/{len(content)}"
        return HttpResponse(part, media_type, 206, headers=headers)
    return HttpResponse(content, media_type, headers=headers)


def _page(request: StaffRequest) -> int:
    return int(page) if re.fullmatch("[0-9]{1,4}", page := request.GET.get("pagina", "1")) else 0


def _back_to(request: StaffRequest, pk: int, message: str) -> HttpResponse:
    if petition := Petition.objects.visible_to(request.user).filter(pk=pk).first():
        return success(request, message, petition)
    why_hidden = _("The petition is secret until its files are read and screened.")
    return success(request, f"{message} {why_hidden}", "home")

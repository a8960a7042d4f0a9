"""What many views do: confirm and redirect, save a form, page a list, and take or send a file."""

from collections.abc import Callable, Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from petitions.exports import files
from petitions.lib.errors import Refusal
from petitions.records.models import Petition
from petitions.web.forms import refusal_on
from petitions.web.permissions import StaffRequest


def success(request: HttpRequest, message: Any, to: Any, *arguments: Any) -> HttpResponse:
    messages.success(request, message)
    return redirect(to, *arguments)


def back_to_petition(request: StaffRequest, pk: int, message: Any, otherwise: str = "home") -> HttpResponse:
    """An act can leave the person unable to read it: a return, a secrecy, or new text that awaits screening."""
    return success(request, message, Petition.objects.visible_to(request.user).filter(pk=pk).first() or otherwise)


def edit(
    request: HttpRequest,
    form: forms.BaseForm,
    save: Callable[[], Any],
    back: str,
    template: str = "administration/form.html",
    **context: Any,
) -> HttpResponse:
    """An add-or-change view: it saves through a service, and shows a refusal on the form."""
    if form.is_valid():
        with refusal_on(form):
            save()
            return success(request, _("Saved."), back)
    return render(request, template, {"form": form, "back": reverse(back), **context})


def paginate(request: HttpRequest, rows: Any, size: int) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def download(pieces: Iterator[bytes], name: str, format: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.{format}")}
    return StreamingHttpResponse(pieces, content_type=files.CONTENT_TYPES[format], headers=headers)


def uploaded(request: HttpRequest) -> UploadedFile:
    if not isinstance(upload := request.FILES.get("file"), UploadedFile):
        raise Refusal(_("Choose a file."))
    return upload

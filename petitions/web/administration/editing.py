"""What every form here does: show, save through a service, and keep what was typed if it refuses."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from petitions.office.errors import Refusal
from petitions.web.guards import StaffRequest


def posted(request: StaffRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def accepted(form: forms.BaseForm, act: Callable[[], Any]) -> bool:
    if not form.is_valid():
        return False
    try:
        act()
    except Refusal as refusal:
        form.add_error(None, str(refusal))
    return not form.errors


def edit(
    request: StaffRequest,
    form: forms.BaseForm,
    save: Callable[[], Any],
    *,
    back: str,
    template: str = "administration/form.html",
    **context: Any,
) -> HttpResponse:
    if accepted(form, save):
        messages.success(request, _("Saved."))
        return redirect(back)
    return render(request, template, {"form": form, "back": reverse(back), **context})


def lines(rows: int) -> forms.Textarea:
    return forms.Textarea(attrs={"rows": rows})

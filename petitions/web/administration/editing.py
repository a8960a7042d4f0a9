"""The add-or-change view of these pages: it saves through a service, and shows a refusal on the form."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from petitions.web.forms import refusal_on
from petitions.web.permissions import StaffRequest


def edit(
    request: StaffRequest,
    form: forms.BaseForm,
    save: Callable[[], Any],
    *,
    back: str,
    template: str = "administration/form.html",
    **context: Any,
) -> HttpResponse:
    if form.is_valid():
        with refusal_on(form):
            save()
            messages.success(request, _("Saved."))
            return redirect(back)
    return render(request, template, {"form": form, "back": reverse(back), **context})

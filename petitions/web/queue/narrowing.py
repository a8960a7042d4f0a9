"""Narrowing one's own queue. The choice lasts as long as the session."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.office.models import Municipality
from petitions.office.models.areas import active_areas
from petitions.office.places import comarcas
from petitions.review import claims
from petitions.review.focus import Focus
from petitions.web.forms import cleaned
from petitions.web.permissions import StaffRequest

_KEY = "queue_focus"


class FocusForm(forms.Form):
    area = forms.ChoiceField(label=_("Area"), required=False)
    comarca = forms.ChoiceField(label=_("Comarca"), required=False)
    municipality = forms.ChoiceField(label=_("Municipality"), required=False)
    prepared = forms.BooleanField(label=_("Only those that an aide has prepared"), required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.auto_id = "focus-%s"
        choices = {
            "area": [(area.code, area.name) for area in active_areas()],
            "comarca": [(name, name) for name in comarcas().values()],
            "municipality": list(Municipality.objects.values_list("name", "name")),
        }
        for name, listed in choices.items():
            self.fields[name].choices = [("", _("Any")), *listed]  # type: ignore[attr-defined]
            if not listed:
                del self.fields[name]


def focus_of(request: StaffRequest) -> Focus:
    return Focus(**request.session.get(_KEY, {}))


def describe(focus: Focus) -> list[str]:
    names = [area.name for area in active_areas() if area.code == focus.area] if focus.area else []
    comarca = focus.comarca and gettext("Comarca of %(name)s") % {"name": focus.comarca}
    parts = [
        names[0] if names else focus.area,
        comarca,
        focus.municipality,
        focus.prepared and gettext("Prepared"),
    ]
    return [str(part) for part in parts if part]


def narrow(request: StaffRequest) -> HttpResponse:
    """The form, which the page loads when it is asked for, and its answer. An empty one widens the queue again."""
    if request.method != "POST":
        form = FocusForm(initial=focus_of(request)._asdict())
        if "preparar" in request.GET:
            del form.fields["prepared"]
        return render(request, "queue/narrowing.html#form", {"form": form})
    request.session[_KEY] = cleaned(FocusForm, request.POST)
    claims.release(request.user)
    return redirect("prepare" if "preparar" in request.GET or not request.user.is_prosecutor else "queue")

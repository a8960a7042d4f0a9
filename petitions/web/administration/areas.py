from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from petitions.administration import areas
from petitions.lib.names import name_key
from petitions.office.models import Area, Role
from petitions.suggestions.models import Serving
from petitions.web.administration.editing import edit
from petitions.web.forms import cleaned, posted, textarea
from petitions.web.permissions import StaffRequest, roles_required


class AreaForm(forms.ModelForm):
    class Meta:
        model = Area
        fields = ["name", "description", "synonyms", "secret", "protected"]
        widgets = {"description": textarea(3), "synonyms": textarea(4)}
        help_texts = {"description": _("In plain words: clerks read it beside each suggestion.")}


class NewAreaForm(AreaForm):
    code = forms.RegexField(
        r"^[A-Za-z0-9]{2,10}\Z",
        label=_("code"),
        strip=True,
        error_messages={"unique": _("This is already in use.")},
        help_text=_("2 to 10 letters or digits, without accents. It appears in exports and never changes."),
    )

    class Meta(AreaForm.Meta):
        fields = ["name", "code", *AreaForm.Meta.fields[1:]]

    def clean_code(self) -> str:
        return self.cleaned_data["code"].upper()


class MergeForm(forms.Form):
    into = forms.ModelChoiceField(Area.objects.active(), label=_("Merge into"))

    def __init__(self, *args: Any, area: Area | None = None) -> None:
        super().__init__(*args)
        self.fields["into"].queryset = Area.objects.active().exclude(pk=area and area.pk)  # type: ignore[attr-defined]


@roles_required(Role.ADMINISTRATOR)
def area_list(request: StaffRequest) -> HttpResponse:
    version = Serving.get().version
    context = {
        "areas": sorted(Area.objects.all(), key=lambda area: (area.retired, name_key(area.name))),
        "learned": version.labels if version else None,
    }
    return render(request, "administration/areas.html", context)


@roles_required(Role.ADMINISTRATOR)
def add(request: StaffRequest) -> HttpResponse:
    form = NewAreaForm(posted(request))
    return edit(
        request, form, lambda: areas.save_area(request.user, form.instance), back="areas", title=_("New area")
    )


@roles_required(Role.ADMINISTRATOR)
def change(request: StaffRequest, code: str) -> HttpResponse:
    area = get_object_or_404(Area, pk=code)
    form = AreaForm(posted(request), instance=area)
    return edit(
        request,
        form,
        lambda: areas.save_area(request.user, area),
        back="areas",
        template="administration/area.html",
        title=area.name,
        area=area,
        merge=MergeForm(area=area),
    )


@roles_required(Role.ADMINISTRATOR)
@require_POST
def merge(request: StaffRequest, code: str) -> HttpResponse:
    area, target = get_object_or_404(Area, pk=code), cleaned(MergeForm, request.POST)["into"]
    if (affected := areas.made_secret_by_merge(area, target)) and "confirmed" not in request.POST:
        return render(
            request, "administration/area_merge.html", {"area": area, "target": target, "affected": affected}
        )
    areas.merge(request.user, code, target.code)
    messages.success(request, _("%(area)s was merged into %(successor)s.") % {"area": area, "successor": target})
    return redirect("areas")


@roles_required(Role.ADMINISTRATOR)
@require_POST
def retire(request: StaffRequest, code: str) -> HttpResponse:
    area = get_object_or_404(Area, pk=code)
    areas.retire(request.user, code)
    messages.success(request, _("%(area)s was retired.") % {"area": area})
    return redirect("areas")


@roles_required(Role.ADMINISTRATOR)
@require_POST
def restore(request: StaffRequest, code: str) -> HttpResponse:
    area = get_object_or_404(Area, pk=code)
    areas.restore(request.user, code)
    messages.success(request, _("%(area)s is in use again. Check its routing rules.") % {"area": area})
    return redirect("areas")


# An area that an import created may have any text as its code.
urlpatterns = [
    path("areas/", area_list, name="areas"),
    path("areas/nova/", add, name="area_add"),
    path("areas/editar/<path:code>/", change, name="area_change"),
    path("areas/fundir/<path:code>/", merge, name="area_merge"),
    path("areas/desativar/<path:code>/", retire, name="area_retire"),
    path("areas/reativar/<path:code>/", restore, name="area_restore"),
]

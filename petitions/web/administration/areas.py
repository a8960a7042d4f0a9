from functools import partial
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _

from petitions.administration import areas
from petitions.lib.names import name_key
from petitions.office.models import Area
from petitions.suggestions.models import Serving
from petitions.web.forms import cleaned, posted, textarea
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import edit, success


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


def area_list(request: StaffRequest) -> HttpResponse:
    version = Serving.get().version
    context = {
        "areas": sorted(Area.objects.all(), key=lambda area: (area.retired, name_key(area.name))),
        "learned": version.labels if version else None,
    }
    return render(request, "administration/areas.html", context)


def area_form(request: StaffRequest, code: str | None = None) -> HttpResponse:
    area = Area() if code is None else get_object_or_404(Area, pk=code)
    form = (NewAreaForm if code is None else AreaForm)(posted(request), instance=area)
    save = partial(areas.save_area, request.user, area)
    if code is None:
        return edit(request, form, save, "areas", title=_("New area"))
    others = MergeForm(area=area)
    return edit(request, form, save, "areas", "administration/area.html", title=area.name, area=area, merge=others)


def merge(request: StaffRequest, code: str) -> HttpResponse:
    area, target = get_object_or_404(Area, pk=code), cleaned(MergeForm, request.POST)["into"]
    if (affected := areas.made_secret_by_merge(area, target)) and "confirmed" not in request.POST:
        return render(
            request, "administration/area_merge.html", {"area": area, "target": target, "affected": affected}
        )
    areas.merge(request.user, code, target.code)
    return success(
        request, _("%(area)s was merged into %(successor)s.") % {"area": area, "successor": target}, "areas"
    )


def retire(request: StaffRequest, code: str) -> HttpResponse:
    area = get_object_or_404(Area, pk=code)
    areas.retire(request.user, code)
    return success(request, _("%(area)s was retired.") % {"area": area}, "areas")


def restore(request: StaffRequest, code: str) -> HttpResponse:
    area = get_object_or_404(Area, pk=code)
    areas.restore(request.user, code)
    return success(request, _("%(area)s is in use again. Check its routing rules.") % {"area": area}, "areas")

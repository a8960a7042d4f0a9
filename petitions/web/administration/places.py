"""Units, outside bodies, municipalities and comarcas."""

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from petitions.administration import places, units
from petitions.office.models import Municipality, Role, Unit, User
from petitions.office.models.ordering import Folded
from petitions.office.places import comarcas
from petitions.web.administration.editing import edit
from petitions.web.forms import MUNICIPALITY_INPUT, Datalist, posted
from petitions.web.permissions import StaffRequest, roles_required


class UnitForm(forms.ModelForm):
    class Meta:
        model = Unit
        fields = ["name", "municipality", "contact", "outside", "active"]
        widgets = {"municipality": MUNICIPALITY_INPUT}
        help_texts = {"municipality": _("Petitions registered here start with this municipality.")}
        error_messages = {"name": {"unique": _("There is already a unit with this name.")}}


class MunicipalityForm(forms.ModelForm):
    class Meta:
        model = Municipality
        fields = ["name", "comarca"]
        widgets = {"comarca": Datalist(choices=lambda: [(name, name) for name in comarcas().values()])}  # type: ignore[arg-type]


class ComarcaForm(forms.Form):
    name = forms.CharField(
        label=_("name"), max_length=100, help_text=_("Its municipalities, rules and petitions follow.")
    )


@roles_required(Role.ADMINISTRATOR)
def unit_list(request: StaffRequest) -> HttpResponse:
    prosecutors = Count("members", filter=Q(members__in=User.objects.prosecutors()))
    listed = Unit.objects.annotate(prosecutors=prosecutors).order_by("-active", "outside", Folded("name"))
    return render(request, "administration/units.html", {"units": listed})


@roles_required(Role.ADMINISTRATOR)
def unit_form(request: StaffRequest, pk: int | None = None) -> HttpResponse:
    unit = Unit() if pk is None else get_object_or_404(Unit, pk=pk)
    form = UnitForm(posted(request), instance=unit)
    title = unit.name or _("New unit")
    return edit(request, form, lambda: units.save_unit(request.user, unit), back="units", title=title)


@roles_required(Role.ADMINISTRATOR)
def municipality_list(request: StaffRequest) -> HttpResponse:
    by_comarca: dict[str, list[Municipality]] = {name: [] for name in comarcas().values()}
    for place in Municipality.objects.all():
        by_comarca[place.comarca].append(place)
    return render(request, "administration/municipalities.html", {"comarcas": by_comarca.items()})


@roles_required(Role.ADMINISTRATOR)
def municipality_form(request: StaffRequest, pk: int | None = None) -> HttpResponse:
    place = Municipality() if pk is None else get_object_or_404(Municipality, pk=pk)
    return edit(
        request,
        MunicipalityForm(posted(request), instance=place),
        lambda: places.save_municipality(request.user, place),
        back="municipalities",
        template="administration/municipality.html",
        title=place.name or _("New municipality"),
        pk=pk,
    )


@roles_required(Role.ADMINISTRATOR)
@require_POST
def remove_municipality(request: StaffRequest, pk: int) -> HttpResponse:
    places.remove_municipality(request.user, get_object_or_404(Municipality, pk=pk))
    messages.success(request, _("Removed."))
    return redirect("municipalities")


@roles_required(Role.ADMINISTRATOR)
def rename_comarca(request: StaffRequest, pk: int) -> HttpResponse:
    """A comarca has no row of its own, so it is reached through any of its municipalities."""
    old = get_object_or_404(Municipality, pk=pk).comarca
    form = ComarcaForm(posted(request), initial={"name": old})
    return edit(
        request,
        form,
        lambda: places.rename_comarca(request.user, old, form.cleaned_data["name"]),
        back="municipalities",
        title=_("Rename the comarca %(name)s") % {"name": old},
    )


urlpatterns = [
    path("unidades/", unit_list, name="units"),
    path("unidades/nova/", unit_form, name="unit_add"),
    path("unidades/<int:pk>/", unit_form, name="unit_change"),
    path("unidades/municipios/", municipality_list, name="municipalities"),
    path("unidades/municipios/novo/", municipality_form, name="municipality_add"),
    path("unidades/municipios/<int:pk>/", municipality_form, name="municipality_change"),
    path("unidades/municipios/<int:pk>/remover/", remove_municipality, name="municipality_remove"),
    path("unidades/municipios/<int:pk>/comarca/", rename_comarca, name="comarca_rename"),
]

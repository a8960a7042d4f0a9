"""Units, outside bodies, municipalities and comarcas."""

from functools import partial

from django import forms
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _

from petitions.administration import places, units
from petitions.office.models import Municipality, Unit, User
from petitions.office.models.ordering import Folded
from petitions.office.places import comarcas
from petitions.web.forms import MUNICIPALITY_INPUT, Datalist, posted
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import edit, success


class UnitForm(forms.ModelForm):
    class Meta:
        model = Unit
        fields = ["name", "municipality", "contact", "email", "outside", "active"]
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


def unit_list(request: StaffRequest) -> HttpResponse:
    prosecutors = Count("members", filter=Q(members__in=User.objects.prosecutors()))
    listed = Unit.objects.annotate(prosecutors=prosecutors).order_by("-active", "outside", Folded("name"))
    return render(request, "administration/units.html", {"units": listed})


def unit_form(request: StaffRequest, pk: int | None = None) -> HttpResponse:
    unit = Unit() if pk is None else get_object_or_404(Unit, pk=pk)
    form = UnitForm(posted(request), instance=unit)
    title = unit.name or _("New unit")
    return edit(request, form, partial(units.save_unit, request.user, unit), "units", title=title)


def municipality_list(request: StaffRequest) -> HttpResponse:
    by_comarca: dict[str, list[Municipality]] = {name: [] for name in comarcas().values()}
    for place in Municipality.objects.all():
        by_comarca[place.comarca].append(place)
    return render(request, "administration/municipalities.html", {"comarcas": by_comarca.items()})


def municipality_form(request: StaffRequest, pk: int | None = None) -> HttpResponse:
    place = Municipality() if pk is None else get_object_or_404(Municipality, pk=pk)
    form, title = MunicipalityForm(posted(request), instance=place), place.name or _("New municipality")
    save = partial(places.save_municipality, request.user, place)
    return edit(request, form, save, "municipalities", "administration/municipality.html", title=title, pk=pk)


def remove_municipality(request: StaffRequest, pk: int) -> HttpResponse:
    places.remove_municipality(request.user, get_object_or_404(Municipality, pk=pk))
    return success(request, _("Removed."), "municipalities")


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

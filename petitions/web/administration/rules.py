from collections import defaultdict
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _

from petitions.administration import rules
from petitions.lib.errors import Refusal
from petitions.lib.names import name_key
from petitions.office.models import Area, Municipality, Unit
from petitions.office.models.ordering import Folded
from petitions.office.places import comarcas
from petitions.routing import coverage
from petitions.routing.models import Rule
from petitions.routing.rules import RuleBook
from petitions.web.forms import Checkboxes, posted
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import edit, paginate, success

PAGE_SIZE = 100


def _comarcas() -> list[tuple[str, Any]]:
    return [("", _("Any comarca")), *((name, name) for name in comarcas().values())]


class RuleForm(forms.Form):
    comarca = forms.ChoiceField(label=_("comarca"), choices=_comarcas, required=False)
    area = forms.ModelChoiceField(
        Area.objects.active(), label=_("area"), required=False, empty_label=_("Any area")
    )
    units = Checkboxes(
        Unit.objects.filter(active=True).order_by("outside", Folded("name")),
        label=_("destination"),
        widget=forms.CheckboxSelectMultiple(attrs={"class": "long-list"}),
        help_text=_("With more than one, each petition goes to one of them by a recorded random draw."),
    )


class ComarcaFilter(forms.Form):
    only = forms.ChoiceField(label=_("Rules that apply in"), choices=_comarcas, required=False)


class RouteTestForm(forms.Form):
    municipality = forms.ModelChoiceField(
        Municipality.objects.all(),
        label=_("municipality"),
        required=False,
        empty_label=_("One that is not listed"),
    )
    area = forms.ModelChoiceField(Area.objects.active(), label=_("area"), empty_label=None)


def rule_list(request: StaffRequest) -> HttpResponse:
    in_force = list(Rule.objects.in_force().select_related("area", "unit").order_by(Folded("unit__name")))
    trial = RouteTestForm(request.GET if "area" in request.GET else None)
    route = None
    if trial.is_valid():
        place, area = trial.cleaned_data["municipality"], trial.cleaned_data["area"]
        route = RuleBook(in_force).route(place.comarca if place else "", area.code)

    comarca_filter = ComarcaFilter(request.GET)
    only = comarca_filter.cleaned_data["only"] if comarca_filter.is_valid() else ""
    groups = defaultdict(list)
    for rule in in_force:
        if not only or rule.comarca in (only, ""):
            groups[name_key(rule.comarca), name_key(str(rule.area or ""))].append(rule)
    page = paginate(request, [groups[key] for key in sorted(groups)], PAGE_SIZE)
    context = {
        "routing": bool(in_force),
        "page": page,
        "comarca_filter": comarca_filter,
        "trial": trial,
        "route": route,
    }
    return render(request, "administration/rules.html", context)


def add(request: StaffRequest) -> HttpResponse:
    form = RuleForm(posted(request), initial=request.GET.dict())

    def save() -> None:
        comarca, area = form.cleaned_data["comarca"], form.cleaned_data["area"]
        if Rule.objects.in_force().filter(comarca=comarca, area=area).exists():
            raise Refusal(_("This comarca and area already have a rule. Change that one instead."))
        rules.set_destinations(request.user, {(comarca, area): form.cleaned_data["units"]})

    return edit(request, form, save, back="rules", title=_("New rule"))


def change(request: StaffRequest, pk: int) -> HttpResponse:
    rule = get_object_or_404(Rule.objects.in_force(), pk=pk)
    units = Unit.objects.filter(rules__in=Rule.objects.filter(comarca=rule.comarca, area=rule.area))
    form = RuleForm(posted(request), initial={"units": list(units)})
    del form.fields["comarca"], form.fields["area"]
    return edit(
        request,
        form,
        lambda: rules.set_destinations(request.user, {(rule.comarca, rule.area): form.cleaned_data["units"]}),
        back="rules",
        template="administration/rule.html",
        title=f"{rule.comarca or _('Any comarca')} · {rule.area or _('Any area')}",
        pk=pk,
    )


def remove(request: StaffRequest, pk: int) -> HttpResponse:
    rule = get_object_or_404(Rule.objects.in_force(), pk=pk)
    rules.set_destinations(request.user, {(rule.comarca, rule.area): []})
    return success(request, _("Removed."), "rules")


def uncovered(request: StaffRequest) -> HttpResponse:
    context = {"gaps": coverage.gaps(), "routing": Rule.objects.in_force().exists()}
    return render(request, "administration/uncovered.html", context)

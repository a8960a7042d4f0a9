"""Automatic forwarding: what the evidence allows in each area, and how the rules in force are doing."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from petitions.automation import rules, thresholds
from petitions.automation.models import AutoRule
from petitions.office.models import Area, Office
from petitions.routing.models import Rule
from petitions.suggestions.models import Serving
from petitions.web.forms import cleaned
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import success

DEFAULT_TARGET = 95


class TargetForm(forms.Form):
    target = forms.IntegerField(
        label=_("Target precision (%)"),
        min_value=round(100 * rules.LOWEST_TARGET),
        max_value=round(100 * rules.HIGHEST_TARGET),
    )


class AreaForm(forms.Form):
    area = forms.ModelChoiceField(Area.objects.all())


def auto_forwarding(request: StaffRequest) -> HttpResponse:
    form = TargetForm(request.GET or {"target": DEFAULT_TARGET})
    target = form.cleaned_data["target"] if form.is_valid() else DEFAULT_TARGET
    serving = Serving.get()
    answers = thresholds.evidence(serving)
    stored = AutoRule.objects.filter(area__retired=False).select_related("area").order_by("area__name")
    running = stored.filter(stopped="").exclude(threshold=None)
    options = []
    for area in Area.objects.active().filter(secret=False).exclude(auto_rule__in=running):
        option = thresholds.derive(answers, area.code, target / 100)
        proposed = AutoRule(area=area, target=target / 100, version=serving.version, threshold=option.threshold)
        if option.precision.total:
            options.append((area, option, option.is_met and rules.obstacle(proposed)))
    context = {
        "form": form,
        "target": target,
        "evidence": len(answers),
        "fewest": thresholds.fewest_cases(target / 100),
        "rules": [(rule, rules.record_of(rule), rules.obstacle(rule)) for rule in stored],
        "options": sorted(options, key=lambda option: -option[1].lower_bound),
        "blind_percent": Office.get().blind_percent,
        "has_routes": Rule.objects.exists(),
    }
    return render(request, "learning/automation.html", context)


def turn_on(request: StaffRequest) -> HttpResponse:
    area, target = cleaned(AreaForm, request.POST)["area"], cleaned(TargetForm, request.POST)["target"]
    rules.turn_on(request.user, area, target / 100)
    return success(request, _("Automatic forwarding is on for %(area)s.") % {"area": area}, "auto_forwarding")


def turn_off(request: StaffRequest) -> HttpResponse:
    area = cleaned(AreaForm, request.POST)["area"]
    rules.turn_off(request.user, area)
    return success(request, _("Automatic forwarding is off for %(area)s.") % {"area": area}, "auto_forwarding")

"""The administrator's choice of a unit for complaints about staff, and what the home page warns of."""

from collections.abc import Iterator

from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from petitions.administration.restricted_route import save_route
from petitions.office.models import Role, Unit, User
from petitions.office.readiness import Problem
from petitions.office.staffing import has_decider
from petitions.records.models import RestrictedRoute
from petitions.routing import restriction
from petitions.web.forms import cleaned, posted
from petitions.web.permissions import StaffRequest
from petitions.web.restrictions.views import ReasonForm
from petitions.web.shortcuts import edit, success


class RouteForm(forms.ModelForm):
    unit = forms.ModelChoiceField(
        Unit.objects.filter(active=True, outside=False),
        label=_("Unit that decides them"),
        help_text=_("Such as the Corregedoria. It applies to petitions restricted from now on."),
        empty_label=_("None: another prosecutor of the petition's own unit"),
        required=False,
    )

    class Meta:
        model = RestrictedRoute
        fields = ["unit"]


def route(request: StaffRequest) -> HttpResponse:
    form = RouteForm(posted(request), instance=RestrictedRoute.get())
    page = ("restricted_route", "restrictions/route.html")
    stranded = restriction.stranded(request.user)
    return edit(request, form, lambda: save_route(request.user, form.instance), *page, stranded=stranded)


def release(request: StaffRequest, pk: int) -> HttpResponse:
    restriction.release_stranded(request.user, pk, **cleaned(ReasonForm, request.POST))
    return success(request, _("Released."), "restricted_route")


def problems(user: User) -> Iterator[Problem]:
    if user.has_role(Role.PROSECUTOR) and (count := restriction.to_check(user).count()):
        text = ngettext(
            "%(count)s petition that had left triage now names a member of staff.",
            "%(count)s petitions that had left triage now name members of staff.",
            count,
        )
        yield Problem(text % {"count": count}, "restrictions_to_check")
    if user.has_role(Role.ADMINISTRATOR):
        if restriction.stranded(user):
            yield Problem(gettext("A petition is hidden from every prosecutor at work."), "restricted_route")
        if (unit := RestrictedRoute.get().unit) and not has_decider(unit):
            text = gettext("%(unit)s has no prosecutor at work, so complaints about staff go to other units.")
            yield Problem(text % {"unit": unit}, "restricted_route")

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office import roster
from petitions.office.models import Shift, User
from petitions.web.forms import posted
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import edit, success

_DATETIME_INPUT = forms.DateTimeInput(attrs={"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")


class ShiftForm(forms.ModelForm):
    user = forms.ModelChoiceField(User.objects.prosecutors(), label=_("prosecutor"))
    rank = forms.IntegerField(
        label=_("calling order"),
        min_value=1,
        max_value=99,
        initial=1,
        help_text=_("1 is told first. If nobody answers in time, 2 is told, and so on."),
    )
    weeks = forms.IntegerField(label=_("Weeks in a row"), min_value=1, max_value=53, initial=1)

    class Meta:
        model = Shift
        fields = ["user", "starts", "ends", "rank"]
        widgets = {"starts": _DATETIME_INPUT, "ends": _DATETIME_INPUT}


def shift_list(request: StaffRequest) -> HttpResponse:
    now, gaps = timezone.now(), roster.uncovered()
    starts = gaps[0][0] if gaps else now
    form = ShiftForm(posted(request), initial={"starts": starts, "ends": starts + roster.WEEK})
    return edit(
        request,
        form,
        lambda: roster.add_shifts(request.user, form.instance, form.cleaned_data["weeks"]),
        back="roster",
        template="administration/roster.html",
        now=now,
        on_duty=Shift.on_duty(now),
        gaps=gaps,
        shifts=Shift.objects.filter(ends__gt=now).select_related("user__substitute"),
    )


def remove(request: StaffRequest, pk: int) -> HttpResponse:
    roster.remove_shift(request.user, get_object_or_404(Shift, pk=pk))
    return success(request, _("Removed."), "roster")

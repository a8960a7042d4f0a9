from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office import regions, roster
from petitions.office.models import Region, Shift, User
from petitions.office.models.roster import serving
from petitions.office.places import comarcas
from petitions.web.forms import posted, refusal_on
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import edit, paginate, success

SHIFTS_SHOWN = 50

_DATETIME_INPUT = forms.DateTimeInput(attrs={"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")


class ShiftForm(forms.ModelForm):
    region = forms.ModelChoiceField(
        Region.objects.all(), label=_("region"), required=False, empty_label=_("Whole office")
    )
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
        fields = ["region", "user", "starts", "ends", "rank"]
        widgets = {"starts": _DATETIME_INPUT, "ends": _DATETIME_INPUT}


class RegionForm(forms.ModelForm):
    comarcas = forms.MultipleChoiceField(
        label=_("comarcas"),
        choices=lambda: [(name, name) for name in comarcas().values()],
        required=False,
        widget=forms.CheckboxSelectMultiple(attrs={"class": "long-list"}),
        help_text=_("A comarca that is in another region leaves it."),
    )

    class Meta:
        model = Region
        fields = ["name", "comarcas"]


def shift_list(request: StaffRequest) -> HttpResponse:
    """The whole office's roster or, with `?regiao=`, a region's."""
    listed = {str(region.pk): region for region in Region.objects.all()}
    region = listed.get(request.GET.get("regiao", ""))
    now, week = timezone.now(), roster.coming_week()
    gaps = roster.uncovered(region, week)
    starts = gaps[0][0] if gaps else now
    form = ShiftForm(posted(request), initial={"region": region, "starts": starts, "ends": starts + roster.WEEK})
    if not listed:
        del form.fields["region"]
    with refusal_on(form):
        if form.is_valid():
            roster.add_shifts(request.user, form.instance, form.cleaned_data["weeks"])
            return success(request, _("Saved."), _page_of(form.instance))
    shifts = Shift.objects.filter(region=region, ends__gt=now).select_related("user__substitute")
    context = {
        "form": form,
        "now": now,
        "region": region,
        "regions": listed.values(),
        "on_duty": serving((shift for shift in week if shift.region == region), now),
        "gaps": gaps,
        "page": paginate(request, shifts, SHIFTS_SHOWN),
    }
    return render(request, "administration/roster.html", context)


def remove(request: StaffRequest, pk: int) -> HttpResponse:
    roster.remove_shift(request.user, shift := get_object_or_404(Shift, pk=pk))
    return success(request, _("Removed."), _page_of(shift))


def region_list(request: StaffRequest) -> HttpResponse:
    now, week, listed = timezone.now(), roster.coming_week(), list(Region.objects.all())
    rows = [
        (region, serving((each for each in week if each.region == region), now), roster.uncovered(region, week))
        for region in listed
    ]
    placed = {name for region in listed for name in region.comarcas}
    unplaced = [name for name in comarcas().values() if name not in placed]
    return render(request, "administration/regions.html", {"rows": rows, "unplaced": unplaced})


def region_form(request: StaffRequest, pk: int | None = None) -> HttpResponse:
    region = Region() if pk is None else get_object_or_404(Region, pk=pk)
    form, title = RegionForm(posted(request), instance=region), region.name or _("New region")
    return edit(request, form, lambda: regions.save_region(request.user, region), "regions", title=title)


def _page_of(shift: Shift) -> str:
    return reverse("roster", query={"regiao": shift.region_id} if shift.region_id else None)

"""The queue's strip of offers, and its notice of an unknown place."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from petitions.intake import offers
from petitions.office.models import Municipality
from petitions.office.places import gazetteer
from petitions.records.models import Petition, Priority
from petitions.routing.rules import Place
from petitions.web.permissions import StaffRequest


class CorrectionForm(forms.Form):
    """Ticked offers, a typed municipality, or the earlier values that undo either."""

    revision = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    undoing = forms.BooleanField(required=False)
    municipality = forms.CharField(max_length=100, required=False)
    comarca = forms.CharField(max_length=100, required=False)
    priorities = forms.CharField(required=False)
    name = forms.CharField(max_length=200, required=False)
    contact = forms.CharField(max_length=200, required=False)

    def clean_priorities(self) -> list[str]:
        listed = [each for each in self.cleaned_data["priorities"].split(",") if each]
        return forms.MultipleChoiceField(choices=Priority.choices, required=False).clean(listed)

    def clean(self) -> dict[str, Any]:
        """A field that was not sent stays as it is."""
        return {name: value for name, value in self.cleaned_data.items() if name in self.data}


def as_posted(values: dict[str, Any]) -> dict[str, str]:
    return {name: ",".join(value) if name == "priorities" else value for name, value in values.items()}


def offers_on(petition: Petition, place: Place) -> dict[str, Any]:
    listed = gazetteer()
    # An office that lists no municipality does not route by place.
    is_unknown = bool(listed) and (place.is_assumed or not place.comarca)
    return {"offers": offers.for_stored(petition, listed), "place": place, "place_is_unknown": is_unknown}


def municipality_options(request: StaffRequest) -> HttpResponse:
    names = Municipality.objects.values_list("name", flat=True)
    return render(request, "offers/municipalities.html", {"names": names})

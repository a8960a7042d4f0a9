"""Searching and filtering. Everything is in the URL, so a list can be bookmarked, shared and exported."""

from collections.abc import Collection
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRedirect

from petitions.lib.counting import count_up_to
from petitions.records.filters import PetitionFilter
from petitions.records.models import Petition
from petitions.web.pagination import page_of, rows_needed
from petitions.web.permissions import StaffRequest

MAIN_FILTERS = ("q", "state", "area", "only")  # with any that are in use; the others load when they are asked for
MAX_TOTAL = 1000


def petition_list(request: StaffRequest) -> HttpResponse:
    """A change of filters asks only for the results. A mistake shows on the form, so it needs the whole page."""
    filterset = _filterset(request, [*_given(request), *([] if request.htmx else MAIN_FILTERS)])
    if request.htmx and not filterset.is_valid():
        return HttpResponseClientRedirect(request.get_full_path())
    form = filterset.form
    context: dict[str, Any] = {"form": form, "filtered": any(field.data for field in form)}
    if filterset.is_valid():
        found = filterset.first(rows_needed(request), by_date=True)
        context["page"] = page_of(request, found.order_by("-received", "-pk"))
    if request.htmx:
        return render(request, "petitions/list.html#changed", context)
    in_use = [field for field in form.visible_fields() if field.data and field.name not in MAIN_FILTERS]
    context["main_filters"] = [form[name] for name in MAIN_FILTERS] + in_use
    return render(request, "petitions/list.html", context)


def count(request: StaffRequest) -> HttpResponse:
    """Asked for after the page has appeared. A long list is counted to its end only on request."""
    filterset = _filterset(request, _given(request))
    if "all" in request.GET:
        return render(request, "petitions/list.html#count", {"count": filterset.qs.count()})
    # Words are read off their own index. Otherwise the newest come first, or the oldest would all be read in vain.
    matches = filterset.qs if filterset.data.get("q") else filterset.qs.order_by("-received")
    count = count_up_to(matches, MAX_TOTAL + 1)
    return render(
        request, "petitions/list.html#count", {"count": min(count, MAX_TOTAL), "more": count > MAX_TOTAL}
    )


def more_filters(request: StaffRequest) -> HttpResponse:
    fields = [field for field in _filterset(request).form if not field.data and field.name not in MAIN_FILTERS]
    return render(request, "petitions/list.html#more", {"fields": fields})


def _given(request: StaffRequest) -> list[str]:
    return [name for name, value in request.GET.items() if value]


def _filterset(request: StaffRequest, names: Collection[str] | None = None) -> PetitionFilter:
    return PetitionFilter(request.GET, Petition.objects.visible_to(request.user), names=names)

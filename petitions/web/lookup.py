"""Answering "where is my petition?" for any unit, without showing what it says."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from petitions.records import history
from petitions.records.models import Petition
from petitions.records.search import by_number, likeness
from petitions.web.guards import READERS, StaffRequest, for_roles


@for_roles(*READERS)
def lookup(request: StaffRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\x00", "").strip()[:200]
    found = []
    if query:
        petitions = Petition.objects.countable_by(request.user).select_related("unit", "destination")
        found = list(petitions.filter(by_number(query))) or likeness.from_same_person(petitions, query, query)
        history.note_located(request.user, found)
    return render(request, "petitions/lookup.html", {"query": query, "found": found})


urlpatterns = [path("consulta/", lookup, name="lookup")]

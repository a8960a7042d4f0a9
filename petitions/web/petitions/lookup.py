"""Answering "where is my petition?" for any unit, without showing what it says."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from petitions.records import history
from petitions.records.models import Petition
from petitions.records.search import by_number, likeness
from petitions.records.search.people import Person
from petitions.web.permissions import READERS, StaffRequest, roles_required


@roles_required(*READERS)
def lookup(request: StaffRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\x00", "").strip()[:200]
    found, by_name = [], False
    if query:
        petitions = Petition.objects.countable_by(request.user).select_related("unit", "destination")
        found = list(petitions.filter(by_number(query)))
        if not found:
            found = likeness.from_same_person(petitions, query, query)
            by_name = not Person(query, query).cpf_digits
        history.note_located(request.user, found)
    # The name is shown only to someone who typed it: a number must not tell who petitioned another unit.
    return render(request, "petitions/lookup.html", {"query": query, "found": found, "by_name": by_name})


urlpatterns = [path("consulta/", lookup, name="lookup")]

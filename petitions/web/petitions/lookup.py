"""Answering "where is my petition?" for any unit, without showing what it says."""

from django.http import HttpResponse
from django.shortcuts import render

from petitions.records import history
from petitions.records.models import Petition, PetitionQuerySet
from petitions.records.search import by_number, similarity
from petitions.records.search.people import Person
from petitions.web.forms import search_text
from petitions.web.permissions import StaffRequest


def lookup(request: StaffRequest) -> HttpResponse:
    query = search_text(request)
    petitions = Petition.objects.countable_by(request.user).select_related("unit", "destination")
    found, by_name = _find(petitions, query) if query else ([], False)
    history.log_located(request.user, found)
    # The name is shown only to someone who typed it: a number must not tell who petitioned another unit.
    return render(request, "petitions/lookup.html", {"query": query, "found": found, "by_name": by_name})


def _find(petitions: PetitionQuerySet, query: str) -> tuple[list[Petition], bool]:
    """The matches, and whether they are by name. A query with no digits is tried as a name first."""
    has_digits = any(map(str.isdigit, query))
    if has_digits and (found := list(petitions.filter(by_number(query)))):
        return found, False
    if found := similarity.from_same_person(petitions, query, query):
        return found, not Person(query, query).cpf_digits
    return [] if has_digits else list(petitions.filter(by_number(query))), False

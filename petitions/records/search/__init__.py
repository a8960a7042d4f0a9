"""Accent-blind, stemmed search that finds the same rows on SQLite and Postgres."""

import re
from collections.abc import Iterable

from django.db.models import Q

from petitions.records.models import Petition, PetitionQuerySet, SearchEntry
from petitions.records.search import sql
from petitions.records.search.terms import terms_in

MAX_QUERY_TERMS = 32
_PROTOCOL = re.compile(r"(2\d{3})[-/. ]?(\d{6,12})", re.ASCII)


def terms_of(petition: Petition) -> str:
    """What a petition can be found by. That excludes a withheld identity."""
    return " ".join(terms_in(" ; ".join([petition.readable_text, *petition.readable_identity.values()])))


def index(petitions: Iterable[Petition]) -> None:
    SearchEntry.objects.bulk_create(
        [SearchEntry(petition=petition, terms=terms_of(petition)) for petition in petitions],
        update_conflicts=True,
        update_fields=["terms"],
        unique_fields=["petition"],
    )


def by_number(number: str) -> Q:
    """Our protocol number, or the official system's."""
    ours = _PROTOCOL.fullmatch(number := number.strip())
    return Q(external_id=number) | (Q(created__year=int(ours[1]), pk=int(ours[2])) if ours else Q())


def search(petitions: PetitionQuerySet, query: str) -> PetitionQuerySet:
    """Those with the query as their number or, failing that, with all of its words."""
    if any(map(str.isdigit, query)) and (numbered := petitions.filter(by_number(query))).exists():
        return numbered
    terms = terms_in(query)[:MAX_QUERY_TERMS]
    return petitions.filter(pk__in=sql.ids_matching([terms])) if terms else petitions.none()

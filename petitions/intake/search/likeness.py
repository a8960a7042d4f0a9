"""Petitions that resemble a text: the index finds those sharing its rare terms, and overlap ranks them."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

from django.db.models import Max
from stdnum.br import cpf as cpf_number

from petitions.intake.models import Identity, Petition, PetitionQuerySet, SearchEntry
from petitions.intake.search import sql
from petitions.intake.search.terms import terms_in

SHOWN = 3
CANDIDATES = 200
SAMPLE = 2000  # recent petitions from which a term's rarity is estimated
DUPLICATE = 0.7
SIMILAR = 0.2


def similar(petitions: PetitionQuerySet, text: str) -> list[Petition]:
    terms, counts = terms_in(text), _counts()
    rare = sorted((term for term in terms if counts[term] > 1), key=counts.__getitem__)[:12]
    return _closest(petitions, terms, list(combinations(rare, 2)), SIMILAR)


def near_duplicates(petitions: PetitionQuerySet, text: str) -> list[Petition]:
    terms = terms_in(text)
    # A few changed words cannot spoil all of these groups, and rare terms are the cheapest to look up.
    rare = sorted(terms, key=_counts().__getitem__)[:32]
    groups = [rare[start : start + 4] for start in range(0, len(rare) - 3, 4)]
    return _closest(petitions, terms, groups, DUPLICATE)


def from_same_person(petitions: PetitionQuerySet, name: str, cpf: str) -> list[Petition]:
    """Earlier petitions with this CPF or, where either lacks one, this full name. The newest comes first."""
    cpf = cpf_number.format(cpf) if cpf_number.is_valid(cpf) else ""
    full_name = terms if len(terms := terms_in(name)) > 1 else None
    if not (groups := [group for group in (terms_in(cpf), full_name) if group]):
        return []
    identified = petitions.filter(identity=Identity.IDENTIFIED).exclude(name="", cpf="")
    found = identified.filter(pk__in=sql.ids_matching(groups))
    return [
        petition
        for petition in found.defer("text").order_by("-pk")[:CANDIDATES]
        if (petition.cpf == cpf if cpf and petition.cpf else terms_in(petition.name) == full_name)
    ]


def _closest(
    petitions: PetitionQuerySet, terms: list[str], groups: Sequence[Sequence[str]], least: float
) -> list[Petition]:
    if not groups:
        return []
    counts, mine = _counts(), set(terms)

    def weight(some: set[str]) -> float:
        return sum(math.log(2 * SAMPLE / (1 + counts[term])) for term in some)

    candidates = petitions.filter(pk__in=sql.ids_matching(groups)).order_by("-pk")
    scores, my_weight = {}, weight(mine)
    for pk, stored in candidates.values_list("pk", "search_entry__terms")[:CANDIDATES]:
        theirs = set(stored.split())
        scores[pk] = weight(mine & theirs) / math.sqrt(my_weight * weight(theirs))
    best = sorted((pk for pk in scores if scores[pk] >= least), key=lambda pk: -scores[pk])[:SHOWN]
    return sorted(petitions.filter(pk__in=best), key=lambda petition: -scores[petition.pk])


def _counts() -> Counter[str]:
    newest = SearchEntry.objects.aggregate(newest=Max("pk", default=0))["newest"]
    return _counts_up_to(newest if newest < SAMPLE else newest - newest % 500)


@lru_cache(maxsize=1)
def _counts_up_to(newest: int) -> Counter[str]:
    sample = SearchEntry.objects.filter(pk__lte=newest).order_by("-pk")[:SAMPLE]
    return Counter(term for terms in sample.values_list("terms", flat=True) for term in terms.split())

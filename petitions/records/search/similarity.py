"""Petitions that repeat a text's matter: found by its rare terms, and ranked by IDF-weighted overlap."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import repeat

from django.db.models import Count, Max, Min, QuerySet

from petitions.ml.text import extract_matter
from petitions.records.models import Identity, Petition, PetitionQuerySet, SearchEntry
from petitions.records.search import sql
from petitions.records.search.people import Person
from petitions.records.search.terms import terms_in

SHOWN = 3
CANDIDATES = 200
RECENT = 100_000  # the latest petitions stored, among which copies are sought
SAMPLE = 2000  # the latest of those, from which a term's rarity is estimated
STEP = 500  # petitions at most, between one estimate and the next
DUPLICATE = 0.7


def near_duplicates(petitions: PetitionQuerySet, text: str) -> list[Petition]:
    terms, recent = terms_in(extract_matter(text)), _recent()
    # A few changed words cannot spoil all of these groups, and rare terms are the cheapest to look up.
    rare = recent.rarest_first(terms)[:32]
    groups = [rare[start : start + 4] for start in range(0, len(rare) - 3, 4)]
    query, whole = set(terms), set(terms_in(text))

    def overlap(stored: str) -> float:
        """Each matter is sought in the whole of the other text, since two copies may have been cut differently."""
        share = recent.share(query, among=set(stored.split()))
        return math.sqrt(share * recent.share(_matter_terms(stored), among=whole))

    return _closest(petitions, recent, groups, overlap)


def from_same_person(petitions: PetitionQuerySet, name: str, cpf: str) -> list[Petition]:
    """The petitions of an identified petitioner with this CPF or full name. The newest comes first."""
    person = Person(name, cpf)
    if not (groups := person.search_terms()):
        return []
    candidates = petitions.filter(identity=Identity.IDENTIFIED, pk__in=sql.ids_matching(groups))
    ids = [pk for pk, *petitioner in candidates.values_list("pk", "name", "cpf") if person.is_same(*petitioner)]
    return list(petitions.filter(pk__in=sorted(ids)[-CANDIDATES:]).defer("text").order_by("-pk"))


class _Recent:
    """The ids of the petitions to look among, and how rare each term is in the latest of them."""

    def __init__(self) -> None:
        ends = _latest(RECENT).aggregate(oldest=Min("pk", default=0), newest=Max("pk", default=0))
        self.ids = range(ends["oldest"], ends["newest"] + STEP)
        sample = _latest(SAMPLE).values_list("terms", flat=True)
        self.counts = Counter(term for terms in sample for term in terms.split())
        self._weights = {term: math.log(2 * SAMPLE / (1 + count)) for term, count in self.counts.items()}

    def rarest_first(self, terms: list[str]) -> list[str]:
        return sorted(terms, key=self.counts.__getitem__)

    def weight(self, terms: set[str]) -> float:
        return sum(map(self._weights.get, terms, repeat(math.log(2 * SAMPLE))))

    def share(self, terms: set[str], among: set[str]) -> float:
        return self.weight(terms & among) / self.weight(terms) if terms else 0


def _recent() -> _Recent:
    """Ids have gaps, after an undone import for example, so only a count tells whether the sample is full."""
    newest, size = _latest(SAMPLE).aggregate(newest=Max("pk", default=0), size=Count("pk")).values()
    return _cached_recent((newest // STEP if size == SAMPLE else newest, size))


@lru_cache(maxsize=1)
def _cached_recent(key: tuple[int, int]) -> _Recent:
    return _Recent()


def _latest(count: int) -> QuerySet[SearchEntry]:
    return SearchEntry.objects.order_by("-pk")[:count]


def _matter_terms(stored: str) -> set[str]:
    return set(stored.partition(SearchEntry.OTHERS)[0].split())


def _closest(
    petitions: PetitionQuerySet,
    recent: _Recent,
    groups: Sequence[Sequence[str]],
    score: Callable[[str], float],
) -> list[Petition]:
    if not groups:
        return []
    candidates = petitions.filter(pk__in=sql.rare_ids_matching(groups, recent.ids)).order_by("-pk")
    entries = SearchEntry.objects.filter(pk__in=candidates.values("pk")[:CANDIDATES]).order_by("-pk")
    scores = {pk: score(stored) for pk, stored in entries.values_list("pk", "terms")}
    best = sorted((pk for pk in scores if scores[pk] >= DUPLICATE), key=lambda pk: -scores[pk])[:SHOWN]
    return sorted(petitions.filter(pk__in=best), key=lambda petition: best.index(petition.pk)) if best else []

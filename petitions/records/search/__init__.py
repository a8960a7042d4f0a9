"""Accent-insensitive, stemmed search that finds the same rows on SQLite and Postgres."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Max, Q

from petitions.ml.text import fold
from petitions.records.models import Addition, Petition, PetitionQuerySet, SearchEntry
from petitions.records.models.search import Reindexing
from petitions.records.search import sql
from petitions.records.search.terms import number_aliases, query_variants, terms_in

MAX_QUERY_TERMS = 32
MAX_ENTRY_BYTES = 500_000  # Postgres refuses a vector of a megabyte, which many long additions could reach
_PROTOCOL = re.compile(r"(2\d{3})(?:\s*[-/.\u2010-\u2015]\s*|\s*(?=\d{6}))(\d{1,12})", re.ASCII)
_NUMBER_SIGN = re.compile(r"^(?:prot(?:ocolo)?\b\W*)?(?:#|n(?:umero|um|o)?(?![a-z])\W*o?)?\s*|[\s.,;]+$")


def terms_of(petition: Petition) -> str:
    """What a petition can be found by before any addition, less whatever is covered. See `SearchEntry.terms`."""
    identity = " ; ".join(petition.readable_identity.values())
    text = f"{petition.readable_text} ; {identity}"
    # Until the matter is stored, it is taken to be the whole text.
    matter = terms_in(petition.readable_matter if petition.matter else petition.readable_text)
    others = terms_in(text if petition.matter else identity) + number_aliases(text)
    if (number := petition.external_id) and re.search("[0-9]", number):
        others += map(_official_term, dict.fromkeys([number, "".join(filter(str.isalnum, number))]))
    return " ".join(dict.fromkeys([*matter, SearchEntry.OTHERS, *others]))


def index(petitions: Iterable[Petition]) -> None:
    petitions, added = list(petitions), defaultdict(list)
    for pk, text in Addition.objects.filter(petition__in=petitions).values_list("petition", "text"):
        added[pk].append(text)
    SearchEntry.objects.bulk_create(
        [
            SearchEntry(petition=each, terms=_extended(terms_of(each), map(each.readable, added[each.pk])))
            for each in petitions
        ],
        update_conflicts=True,
        update_fields=["terms"],
        unique_fields=["petition"],
    )
    _forget_derived(petitions)


def extend(addition: Addition) -> None:
    """What `index` would do for a new addition, without covering the earlier ones again."""
    entry = SearchEntry.objects.get(petition=addition.petition)
    entry.terms = _extended(entry.terms, [addition.readable_text])
    entry.save()
    _forget_derived([addition.petition])


def stale() -> PetitionQuerySet:
    """The petitions that an earlier release indexed, and that `tasks.reindex` has not reached yet."""
    return Petition.objects.filter(pk__lte=Reindexing.objects.aggregate(pk=Max("up_to", default=0))["pk"])


def by_number(typed: str) -> Q:
    """Our protocol number or the official system's, whatever its case, punctuation and leading zeros."""
    number = _NUMBER_SIGN.sub("", fold(typed.strip()))
    official = sql.ids_matching([[_official_term(typed)], [_official_term(number)]])
    # Listed first, because Postgres would answer "column = value OR id IN (subquery)" with a full scan.
    ids = list(SearchEntry.objects.filter(pk__in=official).values_list("pk", flat=True))
    found = Q(external_id=typed.strip()) | Q(pk__in=ids)
    ours = _PROTOCOL.fullmatch(number)
    return found | Q(created__year=int(ours[1]), pk=int(ours[2])) if ours else found


def search(petitions: PetitionQuerySet, query: str, among: range | None = None) -> PetitionQuerySet:
    """Those with the query as their number or, failing that, with all of its words."""
    if any(map(str.isdigit, query)) and (numbered := petitions.filter(by_number(query))).exists():
        return numbered
    variants = [terms[:MAX_QUERY_TERMS] for terms in query_variants(query)]
    return petitions.filter(pk__in=sql.ids_matching(variants, among)) if variants else petitions.none()


def _forget_derived(petitions: list[Petition]) -> None:
    """Delete the rows that were worked out from what staff could read. A worker makes them again."""
    for relation in Petition._meta.related_objects:
        if getattr(relation.related_model, "DERIVED_FROM_TEXT", False):
            relation.related_model._default_manager.filter(petition__in=petitions).delete()


def _extended(terms: str, texts: Iterable[str]) -> str:
    if not (added := [term for text in texts for term in terms_in(text) + number_aliases(text)]):
        return terms
    return " ".join(dict.fromkeys(terms.split() + added)).encode()[:MAX_ENTRY_BYTES].decode(errors="ignore")


def _official_term(number: str) -> str:
    """For "MP-0077/2027" it is "0xmpx77x2027". No word gives such a term, as digits and letters are split."""
    parts = re.findall(r"[0-9]+|[a-z]+", fold(number[:200]))
    return "0x" + "x".join(part.lstrip("0") for part in parts)

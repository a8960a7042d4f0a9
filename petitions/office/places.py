from functools import lru_cache

from django.db.models import QuerySet

from petitions.lib.compiled import compiled
from petitions.lib.names import name_key
from petitions.ml.details import Gazetteer
from petitions.office.models import Municipality

_indexed = lru_cache(maxsize=1)(Gazetteer)


def comarcas() -> dict[str, str]:
    """Each comarca's name by its key, in alphabetical order."""
    names = Municipality.objects.order_by().values_list("comarca", flat=True).distinct()
    return dict(sorted((name_key(name), name) for name in names))


def comarca_of(municipality: str) -> str:
    listed = Municipality.named(municipality)
    return listed.comarca if listed else ""


def gazetteer() -> Gazetteer:
    """The office's municipalities, to be found in texts. They are indexed again only when the list changes."""
    return _indexed(frozenset(_names()))


@compiled
def _names() -> QuerySet[Municipality, str]:
    return Municipality.objects.order_by().values_list("name", flat=True)

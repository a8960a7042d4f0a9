"""Finding comarcas and municipalities by name."""

from collections.abc import Mapping

from petitions.lib.names import key_of, place_keys
from petitions.office.models import Municipality


def find_place[T](name: str, by_key: Mapping[str, T]) -> T | None:
    return next((by_key[key] for key in place_keys(name) if key in by_key), None)


def comarcas() -> dict[str, str]:
    """Each comarca's name by its key, in alphabetical order."""
    names = Municipality.objects.order_by().values_list("comarca", flat=True).distinct()
    return dict(sorted((key_of(name), name) for name in names))

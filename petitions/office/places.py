"""Finding comarcas and municipalities by name."""

from petitions.lib.names import find_place, key_of
from petitions.office.models import Municipality

__all__ = ["comarcas", "find_place"]


def comarcas() -> dict[str, str]:
    """Each comarca's name by its key, in alphabetical order."""
    names = Municipality.objects.order_by().values_list("comarca", flat=True).distinct()
    return dict(sorted((key_of(name), name) for name in names))

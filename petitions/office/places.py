from petitions.lib.names import name_key
from petitions.office.models import Municipality


def comarcas() -> dict[str, str]:
    """Each comarca's name by its key, in alphabetical order."""
    names = Municipality.objects.order_by().values_list("comarca", flat=True).distinct()
    return dict(sorted((name_key(name), name) for name in names))

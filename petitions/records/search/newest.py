"""The first page of a search, looked for among the latest petitions before all the others.

The databases find every match before they sort, so words that many petitions have would take ever longer.
"""

from collections.abc import Callable
from datetime import datetime
from itertools import chain

from django.db.models import QuerySet

from petitions.lib.compiled import compiled
from petitions.records.models import Petition, PetitionQuerySet

WINDOWS = (5_000, 100_000, 400_000)  # of the latest ids
MAX_ROWS = 1000

type Search = Callable[[range], PetitionQuerySet]  # gives at least the matches with those ids


def ids(search: Search, count: int, *, by_date: bool) -> list[int] | None:
    """The first `count` matches, newest first by date or by id. None if the search has to cover everything."""
    last = max(_last_id(), default=0)
    sizes = [size for size in WINDOWS if 2 * size <= last and count <= MAX_ROWS]
    for first, since in chain.from_iterable(_first_from(last - size) for size in sizes):
        matches = search(range(first, last + 1))
        # The bound on the order's own column stops a plan that reads the petitions one by one.
        if by_date:
            matches = matches.filter(received__gte=since).order_by("-received", "-pk")
        else:
            matches = matches.filter(pk__gte=first).order_by("-pk")
        rows = list(matches.values_list("pk", "received")[:count])
        # History may be imported at any time, so a petition that was stored earlier can have a later date.
        if len(rows) == count and not (by_date and _stored_before(first, rows[-1][1])):
            return [pk for pk, _received in rows]
    return None


@compiled
def _last_id() -> QuerySet[Petition, int]:
    return Petition.objects.order_by("-pk").values_list("pk", flat=True)[:1]


@compiled
def _first_from(pk: int) -> QuerySet[Petition, tuple[int, datetime]]:
    return Petition.objects.filter(pk__gte=pk).order_by("pk").values_list("pk", "received")[:1]


@compiled
def _stored_before(pk: int, received: datetime) -> QuerySet[Petition, int]:
    later = Petition.objects.filter(received__gt=received).order_by("received")
    return later.filter(pk__lt=pk).values_list("pk", flat=True)[:1]

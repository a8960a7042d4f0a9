"""The feed of changes.

Neither a timestamp nor a sequence can order it, because a transaction may commit after one that began later,
and a reader would by then have moved past it. So writers do nothing: each reader first gives positions to the
changes that have been committed, one reader at a time.
"""

import time
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import F, QuerySet

from petitions.api.models import FeedEnd
from petitions.imports.models import Removal
from petitions.office import audit
from petitions.office.models import User
from petitions.records.models import Petition
from petitions.records.models.petition import AWAITS_FEED

BATCH_SIZE = 500  # changes that one request positions, and looks through, however large an import was


@dataclass(frozen=True)
class Changes:
    results: list[Petition]
    gone: list[int]
    cursor: int
    more: bool


def changes_for(user: User, *, cursor: int, limit: int, since: datetime | None = None) -> Changes:
    if _has_unpositioned():
        _assign_positions()
    positions = _positions_after(cursor, since)
    relevant = _relevant_to(user, set(positions))
    page = [pk for pk in positions if pk in relevant][:limit]
    readable = Petition.objects.visible_to(user).in_bulk(page)
    is_full = len(page) == limit
    return Changes(
        results=[readable[pk] for pk in page if pk in readable],
        gone=[pk for pk in page if pk not in readable],
        cursor=positions[page[-1]] if is_full else max(positions.values(), default=cursor),
        more=is_full or len(positions) == BATCH_SIZE or _has_unpositioned(),
    )


def _positions_after(cursor: int, since: datetime | None) -> dict[int, int]:
    """The next changed or removed petitions' positions, in order, by id."""
    # Another reader may position more between the two tables' queries, so both stop at the same end.
    end = FeedEnd.objects.values_list("position", flat=True).first() or 0
    found: list[tuple[int, int]] = []
    for model in (Petition, Removal):
        rows = model.objects.filter(feed_position__gt=cursor, feed_position__lte=end).order_by("feed_position")
        rows = rows.filter(updated__gte=since) if since else rows
        found += rows.values_list("feed_position", "pk")[:BATCH_SIZE]
    return {pk: position for position, pk in sorted(found)[:BATCH_SIZE]}


def _relevant_to(user: User, ids: set[int]) -> set[int]:
    """Those that the account can read, or has dealt with before."""
    readable = set(Petition.objects.visible_to(user).filter(pk__in=ids).values_list("pk", flat=True))
    known = audit.entries_by(user, ids - readable).values_list("petition_id", flat=True).distinct()
    return readable | {pk for pk in known if pk}


def _has_unpositioned() -> bool:
    return Petition.objects.filter(AWAITS_FEED).exists() or Removal.objects.filter(feed_position=0).exists()


@transaction.atomic
def _assign_positions() -> None:
    end, _ = FeedEnd.objects.select_for_update().get_or_create(pk=1)
    # Keeping up with the clock means that positions go on rising after a backup is restored.
    end.position = max(end.position, time.time_ns() // 1000)
    _number_rows(end, Petition.objects.filter(AWAITS_FEED), feed_updated=F("updated"))
    _number_rows(end, Removal.objects.filter(feed_position=0))
    end.save()


def _number_rows(end: FeedEnd, waiting: QuerySet, **fields: F) -> None:
    # A row that is being written now stays waiting, for the next reader.
    free = waiting.select_for_update(skip_locked=True).order_by("pk")
    if ids := list(free.values_list("pk", flat=True)[:BATCH_SIZE]):
        offset = end.position + 1 - ids[0]
        waiting.model.objects.filter(pk__in=ids).update(feed_position=F("pk") + offset, **fields)
        end.position = ids[-1] + offset

"""The feed of changes.

Neither a timestamp nor a sequence can order it, because a transaction may commit after one that began later,
and a reader would by then have moved past it. So writers do nothing: each reader first gives positions to the
changes that have been committed, one reader at a time.
"""

import time
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, F, OuterRef

from petitions.api.models import FeedEnd
from petitions.intake.models import Petition
from petitions.intake.models.petition import AWAITS_FEED
from petitions.office.models import AuditEntry, User

PLACED_AT_ONCE = 1000  # so that a large import does not keep other writers waiting


@dataclass(frozen=True)
class Changes:
    results: list[Petition]
    gone: list[int]
    cursor: int
    more: bool


def changes_for(user: User, *, cursor: int, limit: int, since: datetime | None = None) -> Changes:
    waiting = Petition.objects.filter(AWAITS_FEED)
    if waiting.exists():
        _place_changes()
    end = FeedEnd.objects.values_list("position", flat=True).first() or 0
    changed = Petition.objects.filter(feed_position__gt=cursor, feed_position__lte=end)
    if since:
        changed = changed.filter(updated__gte=since)
    known = changed.filter(Exists(AuditEntry.objects.filter(petition_id=OuterRef("pk"), user=user)))
    positions = (changed.visible_to(user) | known).order_by("feed_position").values_list("pk", "feed_position")
    page = dict(positions[:limit])
    readable = Petition.objects.visible_to(user).in_bulk(list(page))
    is_full = len(page) == limit
    return Changes(
        results=[readable[pk] for pk in page if pk in readable],
        gone=[pk for pk in page if pk not in readable],
        cursor=max(page.values()) if is_full else max(cursor, end),
        more=is_full or waiting.exists(),
    )


@transaction.atomic
def _place_changes() -> None:
    end, _ = FeedEnd.objects.select_for_update().get_or_create(pk=1)
    # A row that is being written now stays waiting, for the next reader.
    waiting = Petition.objects.filter(AWAITS_FEED).select_for_update(skip_locked=True)
    if ids := list(waiting.order_by("pk").values_list("pk", flat=True)[:PLACED_AT_ONCE]):
        # Keeping up with the clock means that positions go on rising after a backup is restored.
        offset = max(end.position, time.time_ns() // 1000) + 1 - ids[0]
        Petition.objects.filter(pk__in=ids).update(feed_position=F("pk") + offset, feed_updated=F("updated"))
        end.position = ids[-1] + offset
        end.save()

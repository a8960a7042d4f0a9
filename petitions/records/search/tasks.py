import time

from django.db import transaction

from petitions.jobs.queues import LONG, SHORT, enqueue, job
from petitions.lib import locks
from petitions.records import search
from petitions.records.models import Petition
from petitions.records.models.search import Reindexing

BATCH = 200
TURN_SECONDS = 2  # then it goes to the back of the queue


@job(LONG, every=60)
def reindex() -> None:
    """Index again, newest first, what an earlier release indexed."""
    end = time.monotonic() + TURN_SECONDS
    while time.monotonic() < end:
        if not (ids := list(search.stale().order_by("-pk").values_list("pk", flat=True)[:BATCH])):
            if Reindexing.objects.exists():
                search.sql.purge()
                Reindexing.objects.all().delete()
            return
        with transaction.atomic():
            search.index(Petition.objects.filter(pk__in=ids).select_for_update().order_by("pk"))
            Reindexing.objects.filter(up_to__gte=ids[-1]).update(up_to=ids[-1] - 1)
        locks.let_others_write()
    enqueue(reindex)


@job(SHORT, every=60, threaded=True)
def empty_log() -> None:
    """Deleted text stays in SQLite's write-ahead log if a backup was reading when it was deleted."""
    search.sql.empty_log()

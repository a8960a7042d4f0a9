"""Every stored fingerprint, kept in this process's memory so that a report is compared with all of them at once.

It knows nothing of who may read what, and may hold rows that have since been deleted. So its answer is only an
order in which to ask the database.

There are two parts. The older is large, and loaded seldom. The latest is loaded whenever its rows change.
"""

import threading
import time
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from django.db import Error, connection
from django.db.models import Count, Max, QuerySet, Value

from petitions.groups.models import Fingerprint
from petitions.lib.compiled import compiled
from petitions.ml import related
from petitions.ml.related import ranking
from petitions.privacy.models import Erasure

# The older part is loaded again when the latest has that many rows: ahead of need, or else by a comparison.
MANY, TOO_MANY = 300, 1500
MARGIN = 100  # ids that stay in the latest part: on Postgres, a row may commit after one with a higher id
CHECK_SECONDS = 30


class _Part(NamedTuple):
    ids: np.ndarray  # (rows, 2): the fingerprint's, and its petition's
    rows: ranking.Index


class _Older(NamedTuple):
    part: _Part
    boundary: int  # its last id
    erasure: list[int]  # the last before it was loaded. After another, what was erased must leave the memory too


class Compared(NamedTuple):
    ids: np.ndarray
    petition_ids: np.ndarray
    comparison: ranking.Comparison


_older: _Older | None = None
_loading = threading.Lock()


def compare(report: related.Fingerprint) -> Compared:
    parts = _parts(TOO_MANY)
    ids = np.concatenate([part.ids for part in parts])
    return Compared(ids[:, 0], ids[:, 1], ranking.Comparison.join([part.rows.compare(report) for part in parts]))


def keep_loaded() -> None:
    """For a thread of each web process, so that no page waits for the older part."""
    while True:
        with suppress(Error):  # a page will report that the database is down
            _parts(MANY)
        connection.close()
        time.sleep(CHECK_SECONDS)


def forget() -> None:
    global _older
    _older = None
    _latest.cache_clear()


def _parts(most: int) -> tuple[_Part, _Part]:
    global _older
    older, erasure = _older, _last_erasure()
    if older and older.erasure == erasure:
        ((count, created),) = _rows_after(older.boundary)
        if count <= most and (count or not older.boundary):  # with none left, the table may have been emptied
            return older.part, _latest(older.boundary, count, created)
    with _loading:
        if _older is None or _older is older:  # or another thread has just loaded it
            boundary = max(0, Fingerprint.objects.aggregate(last=Max("pk", default=0))["last"] - MARGIN)
            _older = _Older(_load(pk__lte=boundary), boundary, erasure)
        older = _older
    return older.part, _latest(older.boundary, *_rows_after(older.boundary)[0])


@compiled
def _last_erasure() -> QuerySet[Erasure, int]:
    return Erasure.objects.order_by("-pk").values_list("pk", flat=True)[:1]


@compiled
def _rows_after(boundary: int) -> QuerySet[Fingerprint, Any]:
    as_one = Fingerprint.objects.filter(pk__gt=boundary).values(one=Value(1))
    return as_one.annotate(count=Count("pk"), last=Max("created")).values_list("count", "last")


@lru_cache(maxsize=1)
def _latest(boundary: int, *version: Any) -> _Part:
    return _load(pk__gt=boundary)


def _load(**filters: int) -> _Part:
    rows = list(Fingerprint.objects.filter(**filters).values_list("pk", "petition", *Fingerprint.COLUMNS))
    ids = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2)
    return _Part(ids, ranking.Index([related.Fingerprint(*row[2:]) for row in rows]))

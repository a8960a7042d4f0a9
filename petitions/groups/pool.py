"""Every stored fingerprint, kept in this process's memory so that a report is compared with all of them at once.

It knows nothing of who may read what, and may hold rows that have since been deleted. So its answer is only an
order in which to ask the database.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, Max

from petitions.groups.models import Fingerprint
from petitions.ml import related
from petitions.ml.related import ranking
from petitions.privacy.models import Erasure

# Older rows are read again only after STEP new ones. The latest MARGIN are never among them: on Postgres, a row
# may commit after one with a higher id.
STEP, MARGIN = 500, 100


class _Part(NamedTuple):
    ids: np.ndarray  # (rows, 2): the fingerprint's, and its petition's
    rows: ranking.Index


class Compared(NamedTuple):
    ids: np.ndarray
    petition_ids: np.ndarray
    comparison: ranking.Comparison


def compare(report: related.Fingerprint) -> Compared:
    last = Fingerprint.objects.aggregate(last=Max("pk", default=0))["last"]
    boundary = max(0, (last - MARGIN) // STEP * STEP)
    # After an erasure, what was erased leaves the memory too.
    erasure = Erasure.objects.aggregate(last=Max("pk"))["last"]
    latest = Fingerprint.objects.filter(pk__gt=boundary).aggregate(Count("pk"), Max("created"))
    parts = [_older(boundary, erasure), _latest(boundary, *latest.values())]
    ids = np.concatenate([part.ids for part in parts])
    return Compared(ids[:, 0], ids[:, 1], ranking.Comparison.join([part.rows.compare(report) for part in parts]))


def forget() -> None:
    _older.cache_clear()
    _latest.cache_clear()


@lru_cache(maxsize=1)
def _older(boundary: int, *version: Any) -> _Part:
    return _load(pk__lte=boundary)


@lru_cache(maxsize=1)
def _latest(boundary: int, *version: Any) -> _Part:
    return _load(pk__gt=boundary)


def _load(**filters: int) -> _Part:
    rows = list(Fingerprint.objects.filter(**filters).values_list("pk", "petition", *Fingerprint.COLUMNS))
    ids = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2)
    return _Part(ids, ranking.Index([related.Fingerprint(*row[2:]) for row in rows]))

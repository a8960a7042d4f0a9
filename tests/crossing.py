"""Making transactions overlap, each on a connection of its own."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from petitions.lib.errors import Refusal

ON_POSTGRES = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite runs one transaction at a time"),
]


def cross(first, *others, then=lambda: None):
    """Leave `first` uncommitted until each of the others has ended or waits for a lock. Return their refusals.

    `then` is the rest of the first transaction.
    """

    def run(act):
        try:
            act()
        except Refusal as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool, transaction.atomic(), connection.cursor() as cursor:
        first()
        started = []
        for act in others:
            started.append(pool.submit(run, act))
            blocked = 0
            while blocked + sum(each.done() for each in started) < len(started):
                time.sleep(0.01)
                cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
                (blocked,) = cursor.fetchone()
        then()
    return [each.result() for each in started]

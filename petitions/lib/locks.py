"""The one lock order: first the office's configuration (areas, units, rules, places), then petitions by id.

The configuration has a readers-writer lock, held until the transaction ends. An administrator's change therefore
waits for the work that relied on the earlier configuration, and later work sees the change. On SQLite every
transaction already runs alone.
"""

import time

from django.db import connection

_CONFIGURATION = 0x54524941_0001  # the key of a Postgres advisory lock
PAUSE_SECONDS = 0.025


def share_configuration() -> None:
    """Call it before locking or storing a petition. Areas and units that were loaded earlier may be stale."""
    _lock("pg_advisory_xact_lock_shared")


def lock_configuration() -> None:
    """Call it first in a transaction that changes the configuration: two that upgrade a shared lock deadlock."""
    _lock("pg_advisory_xact_lock")


def let_others_write() -> None:
    """Call it between a long job's transactions. SQLite keeps no queue of writers, so it could starve them."""
    if connection.vendor == "sqlite":
        time.sleep(PAUSE_SECONDS)


def _lock(function: str) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [_CONFIGURATION])

"""Every command and process brings the database up to date first, so there is no step to forget."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from petitions.office.models import Office

ADVISORY_LOCK = 0x7472_6961


def migrate() -> None:
    with _one_at_a_time():
        executor = MigrationExecutor(connection)
        # The office is created after the last migration, and a first start may have stopped in between.
        if executor.migration_plan(executor.loader.graph.leaf_nodes()) or not Office.objects.exists():
            call_command("migrate", verbosity=0, interactive=False)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Processes start together, and on Postgres they may be on several machines."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            connection.close()  # which releases the lock
    else:
        with (settings.TRIAGEM_HOME / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

"""Every command and process brings the database up to date first, so there is no step to forget."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from petitions.lib.errors import Refusal
from petitions.office.models import Office

ADVISORY_LOCK = 0x7472_6961


def migrate() -> None:
    """One process at a time: they start together, and on Postgres they may be on several machines."""
    postgres = connection.vendor == "postgresql"
    if postgres:
        _require_utf8()
    with _advisory_lock() if postgres else _file_lock():
        executor = MigrationExecutor(connection)
        # The office is created after the last migration, and a first start may have stopped in between.
        if executor.migration_plan(executor.loader.graph.leaf_nodes()) or not Office.objects.exists():
            call_command("migrate", verbosity=0, interactive=False)


def _require_utf8() -> None:
    with connection.cursor() as cursor:
        [encoding] = cursor.execute("SHOW server_encoding").fetchone()
    if encoding != "UTF8":
        raise Refusal(
            f"The database's encoding is {encoding}, which cannot hold all that people write. Make another with "
            "`createdb --encoding UTF8 --locale C --template template0 NEW`, and copy any data into it with "
            "`pg_dump OLD | psql NEW`."
        )


@contextmanager
def _advisory_lock() -> Iterator[None]:
    """Held by a transaction on a second connection. A session's lock would outlive us behind PgBouncer."""
    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        holder.set_autocommit(False)
        # Those who wait keep no transaction open, or they could fill the pool and starve the migration.
        while not cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [ADVISORY_LOCK]).fetchone()[0]:
            holder.rollback()
            time.sleep(0.1)
        try:
            yield
        finally:
            holder.rollback()


@contextmanager
def _file_lock() -> Iterator[None]:
    with (settings.TRIAGEM_HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield

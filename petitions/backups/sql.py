"""The SQL of backups that differs by database."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, models


@contextmanager
def snapshot() -> Iterator[None]:
    """A read-only transaction that blocks no writer. `atomic` would take SQLite's write lock."""
    with connection.cursor() as cursor:
        sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            connection.connection.rollback()


def last_id(model: type[models.Model]) -> int:
    """The sequence's value, not max(id): the audit trail still has the ids of petitions that an undo deleted."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", _serial(model))
        return cursor.fetchone()[0] or 0


def set_last_id(model: type[models.Model], last: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [model._meta.db_table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [*_serial(model), last])


def drop_tables() -> None:
    """On Postgres only ours, as the database may be shared. On SQLite all, which includes FTS5's own."""
    sqlite = connection.vendor == "sqlite"
    ours = [*connection.introspection.django_table_names(), "django_migrations"]
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names() if sqlite else ours:
            cursor.execute(
                f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)} {'' if sqlite else 'CASCADE'}"
            )


def _serial(model: type[models.Model]) -> list[str]:
    return [model._meta.db_table, str(model._meta.pk.column)]

"""Inserting rows by the thousand. `bulk_create` spends several times longer building SQL than the database
spends running it."""

from collections.abc import Iterable, Sequence
from itertools import batched, chain
from operator import attrgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models.base import ModelState

_ROWS = 1000  # in memory at a time
_PARAMETERS = 30_000  # in one statement; SQLite allows 32,766
_NEED_NO_CONVERSION = (models.BooleanField, models.CharField, models.IntegerField, models.TextField)


def instance[M: models.Model](model: type[M], attributes: dict[str, Any]) -> M:
    """An instance with this dictionary as its `__dict__`. It is several times faster than the constructor."""
    row = model.__new__(model)
    row.__dict__ = attributes
    row._state = ModelState()
    return row


def create(objects: Sequence[models.Model]) -> None:
    """Insert new objects of one model and give them their ids. The caller holds a transaction."""
    if not objects:
        return
    model = type(objects[0])
    if model._meta.auto_field:
        for each, pk in zip(objects, _next_ids(model, len(objects)), strict=True):
            each.pk, each._state.adding, each._state.db = pk, False, DEFAULT_DB_ALIAS
    names = [field.attname for field in model._meta.concrete_fields]
    insert(model, names, map(attrgetter(*names), objects))


def insert(model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert a row for each sequence of the named fields' values: all of them, or none."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    adapted = [
        (n, field)
        for n, field in enumerate(fields)
        if not isinstance(field.target_field if field.is_relation else field, _NEED_NO_CONVERSION)
    ]
    # Each column's last value and its conversion, because most rows repeat the one before.
    last: list[tuple[Any, Any]] = [(None, None)] * len(fields)

    def prepare(row: Sequence[Any]) -> list[Any]:
        values = list(row)
        for n, field in adapted:
            if (value := values[n]) is not None:
                if value is not last[n][0] and not value == last[n][0] == []:
                    last[n] = value, field.get_db_prep_save(value, connection)
                values[n] = last[n][1]
        return values

    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(field.column) for field in fields)})"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            has_files = any(isinstance(field, models.BinaryField) for field in fields)
            with transaction.atomic(savepoint=False):
                for batch in batched(map(prepare, rows), 8 if has_files else _ROWS, strict=False):
                    _insert_into_sqlite(cursor, target, batch)
            return
        with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(prepare(row))


def _insert_into_sqlite(cursor: CursorWrapper, target: str, rows: Sequence[Sequence[Any]]) -> None:
    """Many rows a statement, because the full-text index is written out after each one.

    Binding values takes as long as storing them, so a value that every row has is bound once.
    """
    selected, shared = [], []
    varying: list[tuple[Any, ...]] = []
    for column in zip(*rows, strict=True):
        if varying and column.count(column[0]) == len(rows):
            shared.append(column[0])
            selected.append("%s")
        else:
            varying.append(column)
            selected.append(f"column{len(varying)}")
    placeholders = f"({', '.join(['%s'] * len(varying))})"
    for batch in batched(zip(*varying, strict=True), _PARAMETERS // len(varying), strict=False):
        values = f"VALUES {', '.join([placeholders] * len(batch))}"
        statement = f"INSERT INTO {target} SELECT {', '.join(selected)} FROM ({values})"
        cursor.execute(statement, [*shared, *chain.from_iterable(batch)])


def _next_ids(model: type[models.Model], count: int) -> Sequence[int]:
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":  # where a transaction is the only writer
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            last = cursor.fetchone()[0] or 0
            return range(last + 1, last + 1 + count)
        cursor.execute(
            "SELECT nextval(name) FROM pg_get_serial_sequence(%s, %s) AS name, generate_series(1, %s)",
            [model._meta.db_table, model._meta.pk.column, count],
        )
        return [pk for (pk,) in cursor.fetchall()]

"""Queries that are built once and run many times.

On the queue's path, the ORM takes several times longer to build a query, and Postgres to plan it, than either
takes to run it.
"""

import copy
import hashlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache, wraps
from typing import Any
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet

_MARKER = 1_987_654_000  # no query has a constant near it
_prepared: WeakKeyDictionary[Any, set[str]] = WeakKeyDictionary()  # the names that each Postgres session has


def compiled[**P, Row](build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Turn a function that returns a queryset into one that returns its rows, without building it each time.

    Positional arguments are integers, strings, datetimes or lists of integers. `build` gets stand-ins for them, so
    it may only pass them to lookups, and must read nothing else that changes, such as the clock. It is called
    again for each value of its keyword arguments, on which it may branch.
    """

    @lru_cache(maxsize=256)
    def statement(shape: tuple[type | int, ...], **options: Any) -> _Statement:
        numbers = itertools.count()
        markers = [_marker(kind, numbers) for kind in shape]
        return _Statement(build(*markers, **options), _flatten(markers))

    @wraps(build)
    def rows(*args: P.args, **options: P.kwargs) -> list[Row]:
        values = _flatten(args)
        # An empty list makes other SQL, and the ORM knows what to do with an id too large for any column.
        if [] in args or any(isinstance(value, int) and abs(value) >= 2**63 for value in values):
            return list(build(*args, **options))
        return statement(tuple(map(_kind, args)), **options).run(values)  # type: ignore[arg-type]

    return rows


class _Statement:
    def __init__(self, queryset: QuerySet, markers: list[Any]) -> None:
        self.queryset, self.compiler = queryset, queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.params = self.compiler.as_sql()
        if any(marker not in self.params for marker in markers):
            raise TypeError("An argument did not reach the query as it was. Pass it by keyword.")
        # For each parameter, the index of the value that replaces it, or None for a constant.
        self.slots = [markers.index(param) if param in markers else None for param in self.params]
        self.name = f"q{hashlib.sha256(repr((self.sql, self.params)).encode()).hexdigest()[:20]}"
        columns = [column for column, _sql, _alias in self.compiler.select[: self.compiler.col_count]]
        self.converters = self.compiler.get_converters(columns)

    def run(self, values: list[Any]) -> list[Any]:
        """Django turns the rows into objects as always, through copies that share no state between threads."""
        connection = connections[DEFAULT_DB_ALIAS]
        if connection.vendor == "postgresql" and self._is_prepared(connection):
            sql, params = (
                f"EXECUTE {self.name}" + (f"({', '.join(['%s'] * len(values))})" if values else ""),
                values,
            )
        else:
            pairs = zip(self.slots, self.params, strict=True)
            sql, params = self.sql, [constant if slot is None else values[slot] for slot, constant in pairs]
        compiler: Any = copy.copy(self.compiler)
        compiler.connection, compiler.as_sql = connection, lambda: (sql, params)
        compiler.get_converters = lambda _columns: self.converters
        query: Any = copy.copy(self.queryset.query)
        query.get_compiler = lambda using: compiler
        queryset: Any = QuerySet(self.queryset.model, query)
        queryset._fields = self.queryset._fields  # type: ignore[attr-defined]
        return list(self.queryset._iterable_class(queryset))  # type: ignore[call-overload]

    def _is_prepared(self, connection: Any) -> bool:
        """Constants are written in, so that the plan can use partial indexes. A pooler would lose it."""
        connection.close_if_health_check_failed()
        connection.ensure_connection()
        if connection.behind_pooler:
            return False
        if self.name not in (names := _prepared.setdefault(connection.connection, set())):
            numbered = self.sql % tuple("%s" if slot is None else f"${slot + 1}" for slot in self.slots)
            constants = [param for slot, param in zip(self.slots, self.params, strict=True) if slot is None]
            with connection.wrap_database_errors:
                # Or Postgres would go on planning those for which a plan with the values looks a little cheaper.
                connection.connection.execute("SET plan_cache_mode = force_generic_plan")
                connection.connection.execute(f"PREPARE {self.name} AS {numbered}", constants)
            names.add(self.name)
        return True


def _kind(argument: Any) -> type | int:
    """Its type, or a list's length."""
    if isinstance(argument, list):
        return len(argument)
    return next(kind for kind in (int, str, datetime) if isinstance(argument, kind))


def _marker(kind: type | int, numbers: Iterator[int]) -> Any:
    if isinstance(kind, int):
        return [_marker(int, numbers) for _each in range(kind)]
    number = _MARKER + next(numbers)
    if kind is datetime:
        return datetime(1, 1, 2, tzinfo=UTC) + timedelta(seconds=number)
    return kind(number)


def _flatten(arguments: Sequence[Any]) -> list[Any]:
    """As the database takes them."""
    adapt = connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value
    values = itertools.chain.from_iterable(each if isinstance(each, list) else [each] for each in arguments)
    return [adapt(value) if isinstance(value, datetime) else value for value in values]

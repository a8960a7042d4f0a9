"""The SQL that differs by database: FTS5 on SQLite, a GIN index on Postgres."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import connection, transaction
from django.db.models.expressions import RawSQL

_FORGET = "INSERT INTO intake_search(intake_search, rowid, terms) VALUES ('delete', old.petition_id, old.terms);"
_LEARN = "INSERT INTO intake_search(rowid, terms) VALUES (new.petition_id, new.terms);"

_ERA = 10_000  # petitions
_ERA_OF_ROW = f"ARRAY[petition_id / {_ERA}]"

_CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE intake_search USING fts5(terms, content=intake_searchentry,"
        " content_rowid=petition_id, tokenize=ascii, detail=none, columnsize=0)",
        f"CREATE TRIGGER search_insert AFTER INSERT ON intake_searchentry BEGIN {_LEARN} END",
        f"CREATE TRIGGER search_update AFTER UPDATE ON intake_searchentry BEGIN {_FORGET} {_LEARN} END",
        f"CREATE TRIGGER search_delete AFTER DELETE ON intake_searchentry BEGIN {_FORGET} END",
    ],
    "postgresql": [
        # Stored, because the planner takes computing it for free, and would sometimes do so for every row.
        "ALTER TABLE intake_searchentry ADD vector tsvector"
        " GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED",
        # So that it can tell a rare word, found through the index, from one met soon by reading in date order.
        "ALTER TABLE intake_searchentry ALTER vector SET STATISTICS 500",
        # With the era, a search among the newest petitions skips all that the index holds on older ones.
        f"CREATE INDEX intake_search ON intake_searchentry USING gin (vector, ({_ERA_OF_ROW}))",
    ],
}


def create_index(apps: Any, schema_editor: Any) -> None:
    for statement in _CREATE[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def purge() -> None:
    """Rewrite SQLite's index and empty its write-ahead log, both of which keep removed words for a while."""
    if connection.vendor == "sqlite":
        _execute("INSERT INTO intake_search(intake_search) VALUES ('optimize')")
        transaction.on_commit(lambda: _execute("PRAGMA wal_checkpoint(TRUNCATE)"))


def _execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)


def ids_matching(groups: Sequence[Sequence[str]], among: range | None = None) -> RawSQL:
    """The ids of petitions with every term of any one group. Terms hold only letters and digits."""
    if connection.vendor == "sqlite":
        query = _any_of(groups, '"{}"', " AND ", " OR ")
        select = "SELECT rowid FROM intake_search WHERE intake_search MATCH %s"
        if among is None:
            return RawSQL(select, [query])
        return RawSQL(f"{select} AND rowid >= %s AND rowid < %s", [query, among.start, among.stop])
    query = _any_of(groups, "'{}'", " & ", " | ")
    select = "SELECT petition_id FROM intake_searchentry WHERE vector @@ %s::tsquery"
    if among is None:
        return RawSQL(select, [query])
    eras = list(range(among.start // _ERA, among.stop // _ERA + 1))
    # The outer query hides the range and any LIMIT from the planner, which would test the texts one by one.
    found = f"SELECT id FROM unnest(ARRAY({select} AND {_ERA_OF_ROW} && %s::bigint[])) AS id"
    return RawSQL(f"{found} WHERE id >= %s AND id < %s", [query, eras, among.start, among.stop])


def _any_of(groups: Sequence[Sequence[str]], quoted: str, both: str, either: str) -> str:
    """Neighbouring groups that start alike become "a and (b or c)", which takes fewer tests for each text."""
    clauses = []
    for first, alike in groupby(groups, itemgetter(0)):
        rests = [both.join(map(quoted.format, group[1:])) for group in alike]
        clauses.append(quoted.format(first) + (f"{both}({either.join(rests)})" if all(rests) else ""))
    return either.join(clauses)

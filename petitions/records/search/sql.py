"""The SQL that differs by database: FTS5 on SQLite, a GIN index on Postgres."""

from collections.abc import Sequence
from itertools import chain, groupby, repeat
from operator import itemgetter
from typing import Any

from django.db import connection
from django.db.models.expressions import RawSQL

from petitions.lib import locks

_DELETE = "INSERT INTO intake_search(intake_search, rowid, terms) VALUES ('delete', old.petition_id, old.terms);"
_INSERT = "INSERT INTO intake_search(rowid, terms) VALUES (new.petition_id, new.terms);"

_BUCKET = 10_000  # consecutive petition ids
_BUCKET_OF_ROW = f"ARRAY[petition_id / {_BUCKET}]"

_MERGE_PAGES = 500
_CHECKPOINT_WAIT_MS = 100

_CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE intake_search USING fts5(terms, content=intake_searchentry,"
        " content_rowid=petition_id, tokenize=ascii, detail=none, columnsize=0)",
        f"CREATE TRIGGER search_insert AFTER INSERT ON intake_searchentry BEGIN {_INSERT} END",
        f"CREATE TRIGGER search_update AFTER UPDATE ON intake_searchentry BEGIN {_DELETE} {_INSERT} END",
        f"CREATE TRIGGER search_delete AFTER DELETE ON intake_searchentry BEGIN {_DELETE} END",
    ],
    "postgresql": [
        # Stored, because the planner takes computing it for free, and would sometimes do so for every row.
        "ALTER TABLE intake_searchentry ADD vector tsvector"
        " GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED",
        # So that it can tell a rare word, found through the index, from one met soon by reading in date order.
        "ALTER TABLE intake_searchentry ALTER vector SET STATISTICS 500",
        # With the bucket, a search among the newest petitions skips all that the index holds on older ones.
        f"CREATE INDEX intake_search ON intake_searchentry USING gin (vector, ({_BUCKET_OF_ROW}))",
    ],
}


def create_index(apps: Any, schema_editor: Any) -> None:
    for statement in _CREATE[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def purge() -> bool:
    """Remove deleted words from SQLite's index and write-ahead log. Call it in a worker, outside a transaction.

    Returns whether they are gone from both: see `empty_log`.
    """
    if connection.vendor != "sqlite":
        return True
    # FTS5's "optimize" in short steps, which hold no other writer up. The negative size starts a merge of all.
    with connection.cursor() as cursor:
        for pages in chain([-_MERGE_PAGES], repeat(_MERGE_PAGES)):
            before = connection.connection.total_changes
            cursor.execute("INSERT INTO intake_search(intake_search, rank) VALUES ('merge', %s)", [pages])
            if connection.connection.total_changes - before < 2:  # how FTS5 says that nothing was left
                break
            locks.let_others_write()
    return empty_log()


def empty_log() -> bool:
    """Truncate SQLite's write-ahead log, and return whether it worked. A transaction or a backup stops it."""
    if connection.vendor != "sqlite":
        return True
    if connection.in_atomic_block:
        return False
    with connection.cursor() as cursor:
        (timeout,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        # TRUNCATE holds the write lock while it copies pages and waits for readers, so it gets little of either.
        cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")
        cursor.execute(f"PRAGMA busy_timeout = {_CHECKPOINT_WAIT_MS}")
        try:
            busy, _, _ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {timeout}")
    return not busy


def ids_matching(groups: Sequence[Sequence[str]], among: range | None = None) -> RawSQL:
    """The ids of petitions with every term of any one group. Terms hold only letters and digits.

    `among` lets the index skip other ids, though on Postgres some near it remain.
    """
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
    buckets = list(range(among.start // _BUCKET, among.stop // _BUCKET + 1))
    return RawSQL(f"{select} AND {_BUCKET_OF_ROW} && %s::bigint[]", [query, buckets])


def rare_ids_matching(groups: Sequence[Sequence[str]], among: range) -> RawSQL:
    """Just those ids, always read off the index. For so many groups, Postgres would test the texts one by one."""
    found = ids_matching(groups, among)
    if connection.vendor == "sqlite":
        return found
    select = f"SELECT id FROM unnest(ARRAY({found.sql})) AS id WHERE id >= %s AND id < %s"
    return RawSQL(select, [*found.params, among.start, among.stop])


def _any_of(groups: Sequence[Sequence[str]], quoted: str, both: str, either: str) -> str:
    """Neighbouring groups that start alike become "a and (b or c)", which takes fewer tests for each text."""
    clauses = []
    for first, alike in groupby(groups, itemgetter(0)):
        rests = [both.join(map(quoted.format, group[1:])) for group in alike]
        clauses.append(quoted.format(first) + (f"{both}({either.join(rests)})" if all(rests) else ""))
    return either.join(clauses)

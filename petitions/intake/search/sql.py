"""The SQL that differs by database: FTS5 on SQLite, a GIN index on Postgres."""

from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models.expressions import RawSQL

_FORGET = "INSERT INTO intake_search(intake_search, rowid, terms) VALUES ('delete', old.petition_id, old.terms);"
_LEARN = "INSERT INTO intake_search(rowid, terms) VALUES (new.petition_id, new.terms);"
_VECTOR = "array_to_tsvector(string_to_array(terms, ' '))"

_CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE intake_search USING fts5(terms, content=intake_searchentry,"
        " content_rowid=petition_id, tokenize=ascii, detail=none, columnsize=0)",
        f"CREATE TRIGGER search_insert AFTER INSERT ON intake_searchentry BEGIN {_LEARN} END",
        f"CREATE TRIGGER search_update AFTER UPDATE ON intake_searchentry BEGIN {_FORGET} {_LEARN} END",
        f"CREATE TRIGGER search_delete AFTER DELETE ON intake_searchentry BEGIN {_FORGET} END",
    ],
    "postgresql": [f"CREATE INDEX intake_search ON intake_searchentry USING gin ({_VECTOR})"],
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


def ids_matching(groups: Sequence[Sequence[str]]) -> RawSQL:
    """The ids of petitions with every term of any one group. Terms hold only letters and digits."""
    if connection.vendor == "sqlite":
        query = " OR ".join("(" + " ".join(f'"{term}"' for term in group) + ")" for group in groups)
        return RawSQL("SELECT rowid FROM intake_search WHERE intake_search MATCH %s", [query])
    query = " | ".join(" & ".join(f"'{term}'" for term in group) for group in groups)
    return RawSQL(f"SELECT petition_id FROM intake_searchentry WHERE {_VECTOR} @@ %s::tsquery", [query])

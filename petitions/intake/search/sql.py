"""The SQL that differs by database: FTS5 on SQLite, a GIN index on Postgres."""

from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models.expressions import RawSQL

_FORGET = "INSERT INTO intake_search(intake_search, rowid, terms) VALUES ('delete', old.petition_id, old.terms);"
_LEARN = "INSERT INTO intake_search(rowid, terms) VALUES (new.petition_id, new.terms);"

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
        "CREATE INDEX intake_search ON intake_searchentry USING gin (vector)",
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


def ids_matching(groups: Sequence[Sequence[str]]) -> RawSQL:
    """The ids of petitions with every term of any one group. Terms hold only letters and digits."""
    if connection.vendor == "sqlite":
        query = " OR ".join("(" + " ".join(f'"{term}"' for term in group) + ")" for group in groups)
        return RawSQL("SELECT rowid FROM intake_search WHERE intake_search MATCH %s", [query])
    query = " | ".join(" & ".join(f"'{term}'" for term in group) for group in groups)
    return RawSQL("SELECT petition_id FROM intake_searchentry WHERE vector @@ %s::tsquery", [query])

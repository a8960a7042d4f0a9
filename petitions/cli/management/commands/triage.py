import os
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.utils.translation import gettext

from petitions.cli.base import BaseCommand, file_errors, read_columns, require_text, write_output
from petitions.documents import extraction
from petitions.imports.columns import COLUMNS
from petitions.imports.rows import storable
from petitions.intake.offers import details_of
from petitions.learning.foreground import ensure_model
from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.ml.text import MAX_CHARACTERS, find_identifiers
from petitions.office import audit
from petitions.office.actors import OPERATOR
from petitions.office.places import gazetteer
from petitions.screening import risk
from petitions.suggestions.models import Serving
from petitions.suggestions.predicting import predict
from petitions.tables import Row, Table
from petitions.tables.annotations import TASK_ID
from petitions.tables.table import Integer
from petitions.tables.writing import write_jsonl

CHUNK = 256

type Item = tuple[str, dict[str, Any]]  # a text, and the fields that start its line of output


class Command(BaseCommand):
    help = "Classify a document, or each row of a table, storing no petition. Prints a JSON line for each."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--column", action="append", default=[], metavar="FIELD=COLUMN", help="fields: text, id"
        )
        parser.add_argument(
            "--no-keywords", action="store_true", help="skip the keywords, which take most of the time"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        if path.suffix.lower() in extraction.SUFFIXES:
            items = [_read_document(path)]
        else:
            items = self.read_rows(path, options["column"])
        ensure_model(self.log)
        audit.record(OPERATOR, audit.FILE_TRIAGED, rows=len(items))
        write_output(write_jsonl(self.results(items, explain=not options["no_keywords"])))

    def read_rows(self, path: Path, chosen: list[str]) -> list[Item]:
        # Untrimmed, because the offsets are into the text as the file has it.
        columns = {"text": COLUMNS["text"], "id": ["external_id", *COLUMNS["external_id"], TASK_ID]}
        table = read_columns(path, columns, chosen, trim=False)
        require_text(table)
        for row in table.rows:
            if len(table.values(row)["text"]) > MAX_CHARACTERS:
                row.problem = gettext("The account has more than a million characters.")
            if row.problem:
                raise Refusal(gettext("Row %(row)s: %(problem)s") % {"row": row.place, "problem": row.problem})
        for note in table.notes:
            self.log(note)
        return [(storable(table.values(row)["text"]), {"id": _id(table, row)}) for row in table.rows]

    def results(self, items: list[Item], *, explain: bool) -> Iterator[dict[str, Any]]:
        serving, listed = Serving.get(), gazetteer()
        for start in range(0, len(items), CHUNK):
            chunk = items[start : start + CHUNK]
            texts = [text for text, _fields in chunk]
            predictions, findings = predict(serving, texts, explain=explain), risk.assess(texts)
            for (text, fields), prediction, found in zip(chunk, predictions, findings, strict=True):
                screened = {"urgent": bool(found.urgent), "masked": find_identifiers(text)}
                yield fields | prediction | screened | details_of(text, listed).as_json()
            self.log(f"{start + len(chunk)}/{len(items)}")


def _read_document(path: Path) -> Item:
    name = os.fsencode(path.name).decode(errors="replace")  # UTF-8, also under a C locale
    with file_errors(path), path.open("rb") as file:
        found = extraction.extract(limits.read_up_to(file, limits.DOCUMENT_BYTES), name)
    return found.text, {"id": name, "text": found.text, "unread": found.unread}


def _id(table: Table, row: Row) -> str | int:
    """The row's own id or, without one, its place in the file."""
    cell = table.values(row).get("id", "")
    return int(cell) if isinstance(cell, Integer) else storable(cell) or row.number

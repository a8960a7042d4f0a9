from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.utils.translation import gettext, gettext_lazy

from petitions.cli.files import FileCommand, open_table, send
from petitions.imports.columns import COLUMNS
from petitions.imports.rows import storable
from petitions.learning.foreground import ensure_model
from petitions.lib.errors import Refusal
from petitions.ml.text import MAX_CHARACTERS, find_identifiers
from petitions.office import audit
from petitions.office.actors import OPERATOR
from petitions.office.models import Office
from petitions.screening.phrases import find_phrase
from petitions.screening.risk import risk_model
from petitions.suggestions.models import Serving
from petitions.suggestions.predicting import predict
from petitions.tables import Row, Table
from petitions.tables.objects import Integer
from petitions.tables.writing import write_jsonl

TRIAGED = audit.action("file.triaged", gettext_lazy("Classified a file without storing it"))
CHUNK = 256


class Command(FileCommand):
    help = "Classify each row of a file with the active model, storing no petition. Prints a JSON line a row."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--column", action="append", default=[], metavar="FIELD=COLUMN", help="fields: text, id"
        )
        parser.add_argument(
            "--no-keywords", action="store_true", help="skip the keywords, which take most of the time"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        # Untrimmed, because the offsets are into the text as the file has it.
        columns = {"text": COLUMNS["text"], "id": ["external_id", *COLUMNS["external_id"]]}
        table = open_table(options["file"], columns, options["column"], trim=False)
        for row in table.rows:
            if len(table.values(row)["text"]) > MAX_CHARACTERS:
                row.problem = gettext("The account has more than a million characters.")
            if row.problem:
                raise Refusal(gettext("Row %(row)s: %(problem)s") % {"row": row.place, "problem": row.problem})
        for note in table.notes:
            self.say(note)
        ensure_model(self.say)
        audit.record(OPERATOR, TRIAGED, rows=len(table.rows))
        send(write_jsonl(self.results(table, explain=not options["no_keywords"])))

    def results(self, table: Table, *, explain: bool) -> Iterator[dict[str, Any]]:
        serving, phrases = Serving.get(), Office.get().urgent_phrases
        for start in range(0, len(table.rows), CHUNK):
            rows = table.rows[start : start + CHUNK]
            texts = [storable(table.values(row)["text"]) for row in rows]
            predictions, risks = predict(serving, texts, explain=explain), risk_model().assess(texts)
            for row, text, prediction, risk in zip(rows, texts, predictions, risks, strict=True):
                urgent = bool(risk.urgent or find_phrase(phrases, text))
                yield {"id": _id(table, row), **prediction, "urgent": urgent, "masked": find_identifiers(text)}
            self.say(f"{start + len(rows)}/{len(table.rows)}")


def _id(table: Table, row: Row) -> str | int:
    """The row's own id or, without one, its place in the file."""
    cell = table.values(row).get("id", "")
    return int(cell) if isinstance(cell, Integer) else storable(cell) or row.number

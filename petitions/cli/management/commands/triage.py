import os
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from django.utils.translation import gettext

from petitions.cli.base import BaseCommand, file_errors, read_columns, require_text, write_output
from petitions.documents import extraction
from petitions.groups.fingerprints import day_of
from petitions.imports.columns import COLUMNS, filled
from petitions.imports.rows import storable
from petitions.intake.offers import details_of
from petitions.learning.foreground import ensure_model
from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.ml import related
from petitions.ml.details import Gazetteer
from petitions.ml.models import encoder
from petitions.ml.text import MAX_CHARACTERS, extract_matter, find_identifiers, masking_once
from petitions.office import audit
from petitions.office.actors import OPERATOR
from petitions.office.models import Municipality
from petitions.office.places import gazetteer
from petitions.screening import risk
from petitions.suggestions.models import Serving
from petitions.suggestions.predicting import predict
from petitions.tables import Row, Table
from petitions.tables.annotations import TASK_ID
from petitions.tables.dates import month_first_example, parse_date
from petitions.tables.table import Integer
from petitions.tables.writing import write_jsonl

CHUNK = 256


class Item(NamedTuple):
    report: related.Report
    fields: dict[str, Any]  # that start its line of output


class Command(BaseCommand):
    help = "Classify a document, or each row of a table, storing no petition. Prints a JSON line for each."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="FIELD=COLUMN",
            help="fields: text, id, municipality, received",
        )
        parser.add_argument(
            "--no-keywords", action="store_true", help="skip the keywords, which take most of the time"
        )
        parser.add_argument(
            "--related", action="store_true", help="add up to three earlier rows that may report the same fact"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        if path.suffix.lower() in extraction.SUFFIXES:
            items = [_read_document(path)]
        else:
            items = self.read_rows(path, options["column"], dated=options["related"])
        ensure_model(self.log)
        audit.record(OPERATOR, audit.FILE_TRIAGED, rows=len(items))
        results = self.results(items, explain=not options["no_keywords"])
        if options["related"]:
            results = (line | more for line, more in zip(results, self.earlier_rows(items), strict=True))
        write_output(write_jsonl(results))

    def read_rows(self, path: Path, chosen: list[str], *, dated: bool) -> list[Item]:
        # Untrimmed, because the offsets are into the text as the file has it.
        columns = {"text": COLUMNS["text"], "id": ["external_id", *COLUMNS["external_id"], TASK_ID]}
        if dated:
            columns |= {field: COLUMNS[field] for field in ("municipality", "received")}
        table = read_columns(path, columns, chosen, trim=False)
        require_text(table)
        for row in table.rows:
            if len(table.values(row)["text"]) > MAX_CHARACTERS:
                row.problem = gettext("The account has more than a million characters.")
            if row.problem:
                raise Refusal(gettext("Row %(row)s: %(problem)s") % {"row": row.place, "problem": row.problem})
        for note in table.notes:
            self.log(note)
        cells = [table.values(row) for row in table.rows]
        days = self.days([filled(each.get("received", "")) for each in cells])
        return [
            Item(
                related.Report(storable(each["text"]), filled(storable(each.get("municipality", ""))), day),
                {"id": _id(table, row)},
            )
            for row, each, day in zip(table.rows, cells, days, strict=True)
        ]

    def days(self, cells: list[str]) -> list[float | None]:
        month_first = bool(month_first_example(cells))
        moments = [parse_date(cell, month_first=month_first) if cell else None for cell in cells]
        if unread := sum(bool(cell) and moment is None for cell, moment in zip(cells, moments, strict=True)):
            self.log(gettext("Dates that could not be read, and count as unknown: %(count)s.") % {"count": unread})
        return [day_of(moment) if moment else None for moment in moments]

    def results(self, items: list[Item], *, explain: bool) -> Iterator[dict[str, Any]]:
        serving, listed = Serving.get(), gazetteer()
        for start in range(0, len(items), CHUNK):
            chunk = items[start : start + CHUNK]
            texts = [item.report.text for item in chunk]
            with masking_once():
                predictions, findings = predict(serving, texts, explain=explain), risk.assess(texts)
                masked = list(map(find_identifiers, texts))
            for item, prediction, found, spans in zip(chunk, predictions, findings, masked, strict=True):
                screened = {"urgent": bool(found.urgent), "masked": spans}
                yield item.fields | prediction | screened | details_of(item.report.text, listed).as_json()
            self.log(f"{start + len(chunk)}/{len(items)}")

    def earlier_rows(self, items: list[Item]) -> Iterator[dict[str, Any]]:
        """As the queue ranks them. `likely` are those of them to which it would draw attention."""
        reports = [item.report._replace(text=extract_matter(item.report.text)) for item in items]
        towns = {*Municipality.objects.values_list("name", flat=True), *(each.municipality for each in reports)}
        listed, fingerprints = Gazetteer(towns - {""}), []
        for start in range(0, len(reports), CHUNK):
            fingerprints += related.fingerprints_of(reports[start : start + CHUNK], listed, encoder.cached())
        for matches in related.ranking.rank_earlier(fingerprints):
            best = [(items[each.row].fields["id"], each.is_likely) for each in matches[: related.ranking.OFFERED]]
            yield {"related": [name for name, _ in best], "likely": [name for name, likely in best if likely]}


def _read_document(path: Path) -> Item:
    name = os.fsencode(path.name).decode(errors="replace")  # UTF-8, also under a C locale
    with file_errors(path), path.open("rb") as file:
        found = extraction.extract(limits.read_up_to(file, limits.DOCUMENT_BYTES), name)
    return Item(related.Report(found.text), {"id": name, "text": found.text, "unread": found.unread})


def _id(table: Table, row: Row) -> str | int:
    """The row's own id or, without one, its place in the file."""
    cell = table.values(row).get("id", "")
    return int(cell) if isinstance(cell, Integer) else storable(cell) or row.number

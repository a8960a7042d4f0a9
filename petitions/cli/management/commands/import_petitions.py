from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.cli.files import FileCommand, open_table, pair, send
from petitions.imports import loading
from petitions.imports.columns import COLUMNS
from petitions.imports.models import Import
from petitions.imports.rejections import rejected_rows
from petitions.imports.rows import RowReader, storable
from petitions.lib.errors import Refusal
from petitions.office.area_names import AreaFinder
from petitions.office.models import Unit
from petitions.tables import Table

LISTED = 50


class Command(FileCommand):
    help = "Import petitions from CSV, TSV, XLSX, XLS, ODS, JSON, JSONL, Label Studio or doccano."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path)
        add("--reviewed", action="store_true", help="prosecutors confirmed the labels")
        add("--live", action="store_true", help="put the rows in the queue, with alerts and deadlines")
        add("--unit", help="the unit that the rows go to; needed when the office has several")
        add("--create-areas", action="store_true", help="make an area of each unknown label")
        add(
            "--area",
            action="append",
            default=[],
            metavar="LABEL=CODE",
            help="what a label means; no CODE: no area",
        )
        add("--column", action="append", default=[], metavar="FIELD=COLUMN", help=f"fields: {', '.join(COLUMNS)}")
        add("--dates", choices=["day-first", "month-first"], help="default: day-first, unless the file belies it")
        add("--rejected", type=Path, metavar="CSV", help="write the rejected rows here, to correct and import")

    def handle(self, *args: Any, **options: Any) -> None:
        batch = Import(
            filename=storable(options["file"].name),
            unit=_unit(options["unit"]),
            reviewed=options["reviewed"],
            live=options["live"],
            create_areas=options["create_areas"],
            month_first=options["dates"] and options["dates"] == "month-first",
            labels={label: _code(name) for label, name in map(pair, options["area"])},
        )
        table = open_table(options["file"], COLUMNS, options["column"])
        batch.seen = timezone.now()  # only now: the reading may take longer than a command may be silent
        try:
            loading.begin(batch, table)
        except loading.DateOrder as refusal:
            raise Refusal(f"{refusal} (--dates day-first, --dates month-first)") from refusal
        self.say_columns(table)
        loading.load(batch, table, lambda batch: self.say(f"{batch.position}/{batch.total}"))

        for note in batch.notes:
            self.say(note)
        if batch.new_areas:
            self.say(_("New areas: %(names)s.") % {"names": "; ".join(batch.new_areas)})
        summary = _("Import %(pk)s. Added: %(added)s. Already here: %(repeated)s. Rejected: %(rejected)s.")
        self.stdout.write(summary % (vars(batch) | {"pk": batch.pk}))
        if options["rejected"]:
            send(rejected_rows(batch), options["rejected"])
        if batch.rejected:
            self.say_rejections(batch, table)
            raise Refusal(_("Some rows were left out. Correct them and import again: nothing is added twice."))

    def say_columns(self, table: Table) -> None:
        self.say("; ".join(f"{field} = {table.header[column]}" for field, column in table.mapping.items()))
        if unused := [title for n, title in enumerate(table.header) if n not in table.mapping.values()]:
            self.say(_("Other columns: %(names)s.") % {"names": ", ".join(unused)})

    def say_rejections(self, batch: Import, table: Table) -> None:
        for row in batch.rejected_rows.all()[:LISTED]:
            self.say(_("Row %(row)s: %(problem)s") % {"row": row.place, "problem": row.problem})
        if batch.rejected > LISTED:
            self.say(_("There are more. --rejected FILE.csv writes them all."))
        labels = RowReader(table, batch).labels()
        if unknown := [f"{label} ({n})" for label, n, code in labels if not code and label not in batch.labels]:
            message = _("Unknown labels: %(names)s. Use --area LABEL=CODE for each, or --create-areas.")
            self.say(message % {"names": "; ".join(unknown[:LISTED])})


def _unit(name: str | None) -> Unit:
    units = list(Unit.objects.filter(active=True, outside=False))
    matching = [unit for unit in units if name is None or unit.name.casefold() == name.casefold()]
    if len(matching) != 1:
        message = _("Say with --unit which unit the rows go to: %(names)s.")
        raise Refusal(message % {"names": "; ".join(unit.name for unit in units)})
    return matching[0]


def _code(name: str) -> str:
    code = AreaFinder().find(name) if name else ""
    if code is None:
        raise Refusal(_("There is no area “%(name)s”.") % {"name": name})
    return code

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.cli.base import BaseCommand, parse_pair, read_columns, require_text, write_output
from petitions.imports import checks, loading
from petitions.imports.columns import COLUMNS
from petitions.imports.models import Import
from petitions.imports.rejections import inherit_choices, rejected_rows
from petitions.imports.rows import storable
from petitions.imports.summary import Summary, summarise
from petitions.lib.errors import Refusal
from petitions.office.area_names import AreaFinder
from petitions.office.models import Unit
from petitions.tables import Table
from petitions.tables.headers import recognise

LISTED = 50


class Command(BaseCommand):
    help = "Import petitions from CSV, TSV, XLSX, XLS, ODS, JSON, JSONL, Label Studio or doccano."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path)
        add("--reviewed", action="store_true", help="prosecutors confirmed the labels")
        add("--live", action="store_true", help="put the rows in the queue, with alerts and deadlines")
        add("--unit", help="the unit that the rows go to; needed when the office has several")
        add("--create-areas", action="store_true", help="make an area of each unknown label")
        add("--area", action="append", default=[], metavar="LABEL=CODE", help="a label's area; no CODE: no area")
        add("--column", action="append", default=[], metavar="FIELD=COLUMN", help=f"fields: {', '.join(COLUMNS)}")
        add("--ignore", action="append", default=[], metavar="COLUMN", help="leave out a column that is in doubt")
        add("--dates", choices=["day-first", "month-first"], help="default: day-first; needed when in doubt")
        add("--rejected", type=Path, metavar="CSV", help="write the rejected rows here, to correct and import")

    def handle(self, *args: Any, **options: Any) -> None:
        table = read_columns(options["file"], COLUMNS, options["column"])
        summary = summarise(table)
        batch = _choices(summary, options)
        table.mapping = batch.mapping
        try:
            loading.begin(batch, summary)
        except checks.AmbiguousDates as refusal:
            raise Refusal(f"{refusal} (--dates day-first, --dates month-first)") from refusal
        except checks.DoubtfulColumn as refusal:
            raise Refusal(f"{refusal} (--column FIELD=COLUMN, --ignore COLUMN)") from refusal
        self.log_columns(table)
        loading.load(batch, table, lambda batch: self.log(f"{batch.position}/{batch.total}"))

        for note in batch.notes:
            self.log(note)
        if batch.new_areas:
            self.log(_("New areas: %(names)s.") % {"names": "; ".join(batch.new_areas)})
        counts = _("Import %(pk)s. Added: %(added)s. Already here: %(repeated)s. Rejected: %(rejected)s.")
        self.stdout.write(counts % (vars(batch) | {"pk": batch.pk}))
        if options["rejected"]:
            write_output(rejected_rows(batch), options["rejected"])
        if batch.rejected:
            self.log_rejections(batch, summary)
            raise Refusal(_("Some rows were left out. Correct them and import again: nothing is added twice."))

    def log_columns(self, table: Table) -> None:
        self.log("; ".join(f"{field} = {table.header[column]}" for field, column in table.mapping.items()))
        if unused := [title for n, title in enumerate(table.header) if n not in table.mapping.values()]:
            self.log(_("Other columns: %(names)s.") % {"names": ", ".join(unused)})

    def log_rejections(self, batch: Import, summary: Summary) -> None:
        for row in batch.rejected_rows.all()[:LISTED]:
            self.log(_("Row %(row)s: %(problem)s") % {"row": row.place, "problem": row.problem})
        if batch.rejected > LISTED:
            self.log(_("There are more. --rejected FILE.csv writes them all."))
        labels = checks.labels(batch, summary)
        if unknown := [f"{label} ({n})" for label, n, code in labels if not code and label not in batch.labels]:
            message = _("Unknown labels: %(names)s. Use --area LABEL=CODE for each, or --create-areas.")
            self.log(message % {"names": "; ".join(unknown[:LISTED])})


def _choices(summary: Summary, options: dict[str, Any]) -> Import:
    """What the file suggests, then what was chosen for it if it is rejected rows, then the options."""
    batch = Import(
        filename=storable(options["file"].name), mapping=summary.likeliest_mapping(), seen=timezone.now()
    )
    inherit_choices(batch, summary.table)
    if options["unit"] or batch.unit is None or not batch.unit.active:
        batch.unit = _unit(options["unit"])
    for name in ("reviewed", "live", "create_areas"):
        setattr(batch, name, options[name] or getattr(batch, name))
    if options["dates"]:
        batch.month_first = options["dates"] == "month-first"
    batch.labels |= {label: _code(name) for label, name in map(parse_pair, options["area"])}

    named, recognised = dict(map(parse_pair, options["column"])), recognise(summary.table.header, COLUMNS)
    left_out = {title.casefold() for title in options["ignore"]}
    batch.ignored += [n for n, title in enumerate(summary.table.header) if title.casefold() in left_out]
    chosen = {field: summary.table.mapping[field] for field, title in named.items() if title}
    taken = {*chosen.values(), *batch.ignored}
    batch.mapping = {
        field: n for field, n in batch.mapping.items() if field not in named and n not in taken
    } | chosen
    for field in named.keys() - chosen.keys():  # "--column FIELD=" also answers the doubts about that field
        batch.ignored += [n for n, column in enumerate(summary.columns) if column.resembles == field]
        batch.ignored += [recognised[field]] if field in recognised else []
    require_text(replace(summary.table, mapping=batch.mapping))
    return batch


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

"""A report as a spreadsheet."""

from collections.abc import Iterator

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.office import audit
from petitions.office.models import User
from petitions.reports.measures import Column, Tally
from petitions.reports.reports import Report
from petitions.tables import writing

EXPORTED = audit.action("export.statistics", _("Exported statistics"))

WRITERS = {"xlsx": writing.write_xlsx, "csv": writing.write_csv}
_UNITS = {"count": "", "share": " (%)", "hours": " (h)"}


def export(user: User, report: Report, format: str) -> Iterator[bytes]:
    audit.record(user, EXPORTED, by=report.by, format=format)
    columns = report.measure.columns
    header = [str(report.heading), *(f"{column.label}{_UNITS[column.kind]}" for column in columns)]
    rows = [*((row.label, row.tally) for row in report.rows), (gettext("Total"), report.total)]
    table = [[label, *(_cell(column, tally) for column in columns)] for label, tally in rows]
    if report.left_out:
        table.append([gettext("Secret petitions left out, at most"), report.left_out, *[""] * (len(columns) - 1)])
    return WRITERS[format](header, table)


def _cell(column: Column, tally: Tally) -> float | str:
    value = column.value(tally)
    if value is None:
        return ""
    return round(100 * value, 1) if column.kind == "share" else value

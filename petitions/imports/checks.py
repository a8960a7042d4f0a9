"""Checks on a whole file, made before any of its rows is stored."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from petitions.exports import columns as exported
from petitions.imports.models import Import
from petitions.imports.rows import storable
from petitions.imports.summary import Summary
from petitions.lib.errors import Refusal
from petitions.office.area_names import AreaFinder, can_be_area, label_key

MAX_NEW_AREAS = 300


class AmbiguousDates(Refusal):
    """The dates could be read in two ways."""


class DoubtfulColumn(Refusal):
    """A column that would be left out seems to matter."""


class Label(NamedTuple):
    text: str
    rows: int
    code: str | None  # of the area that it names by itself


def check(batch: Import, summary: Summary) -> None:
    """Refuse until the person has answered what must not be guessed."""
    for column in doubtful_columns(batch, summary):
        if column not in batch.ignored:
            message = {
                "secret": _("The column “%(title)s” seems to ask for secrecy."),
                "urgent": _("The column “%(title)s” seems to mark urgent cases."),
                "received": _("The column “%(title)s” may be the date of receipt."),
            }[summary.columns[column].resembles] % {"title": storable(summary.table.header[column])}
            advice = _("Say which field it holds, or that it is to be left out.")
            raise DoubtfulColumn(f"{message} {advice}")
    example = "received" in batch.mapping and summary.columns[batch.mapping["received"]].month_first_example
    if example and batch.month_first is None:
        message = _("The date %(date)s seems to have the month first. Say in which order the dates are.")
        raise AmbiguousDates(message % {"date": example})


def doubtful_columns(batch: Import, summary: Summary) -> list[int]:
    """The unused columns without which a row could be exposed, be dated wrongly or miss its alert."""
    fields = {"secret"} | ({"received", "urgent"} - batch.mapping.keys())
    exports = exported.positions(summary.table.header)
    used = {*batch.mapping.values(), exports.get("secret_until_screened")}
    return [n for n, column in enumerate(summary.columns) if column.resembles in fields and n not in used]


def labels(batch: Import, summary: Summary) -> list[Label]:
    """Those in the area's column, commonest first."""
    if "area" not in batch.mapping:
        return []
    find = AreaFinder().find
    return [Label(text, rows, find(text)) for text, rows in summary.columns[batch.mapping["area"]].counts.items()]


def areas_to_create(batch: Import, summary: Summary) -> list[str]:
    """The commonest spelling of each unknown label."""
    names: dict[str, str] = {}
    for label in labels(batch, summary) if batch.create_areas else ():
        if label.code is None and label.text not in batch.labels and can_be_area(label.text):
            names.setdefault(label_key(label.text), label.text)
    if len(names) > MAX_NEW_AREAS:
        message = _("That would create more than %(limit)s areas. Check which column holds the area.")
        raise Refusal(message % {"limit": MAX_NEW_AREAS})
    return list(names.values())

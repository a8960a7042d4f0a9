from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from petitions.lib.errors import Refusal

# Each field that a caller wants, with the column names that stand for it, best first.
Columns = Mapping[str, Sequence[str]]

LIST_SEPARATOR = "#"  # joins the items of a list in one cell, as doccano does in CSV
PATH_SEPARATOR = " > "  # joins the levels of a taxonomy


class Integer(str):
    """A cell that was a whole number in a JSON file."""

    __slots__ = ()


@dataclass(slots=True)
class Row:
    number: int  # as a spreadsheet would show it
    cells: list[str]
    problem: str = ""  # why the cells cannot be trusted
    sheet: str = ""  # only when the file has several

    @property
    def place(self) -> str:
        return f"{self.number} ({self.sheet})" if self.sheet else str(self.number)

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


@dataclass
class Table:
    """A header, and rows that are as wide as it."""

    header: list[str]
    rows: list[Row]
    mapping: dict[str, int] = field(default_factory=dict)  # field -> column
    notes: list[str] = field(default_factory=list)  # what was skipped, for the user
    exact: bool = False  # a program wrote it, so its cells need no trimming

    def values(self, row: Row) -> dict[str, str]:
        return {name: row.cells[column] for name, column in self.mapping.items()}

    def require_rows(self) -> None:
        if not self.rows:
            raise Refusal(_("The file has a header, but no rows under it."))

    def require(self, *names: str) -> None:
        for name in names:
            if name not in self.mapping:
                message = _("No column was recognised as “%(field)s”. The file's columns are: %(columns)s.")
                found = ", ".join(title[:40] for title in self.header[:30])
                raise Refusal(message % {"field": name, "columns": found})

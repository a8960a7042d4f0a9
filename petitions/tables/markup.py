"""What some systems save under the name ".xls": a web page, or an Excel 2003 XML spreadsheet."""

import io
from collections.abc import Iterator
from typing import Any, NamedTuple

import lxml.etree
import lxml.html
from django.utils.translation import gettext as _
from inscriptis.css_profiles import CSS_PROFILES
from inscriptis.html_engine import Inscriptis
from inscriptis.model.config import ParserConfig

from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.tables.headers import HEADER_SEARCH_ROWS, recognise
from petitions.tables.table import Columns, Row

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_LAYOUT = ParserConfig(css=CSS_PROFILES["strict"])
_own_rows = lxml.etree.XPath("tr | thead/tr | tbody/tr | tfoot/tr | form/tr")


class _Cell(NamedTuple):
    text: str
    width: int
    height: int
    column: int = 0  # the first at which it may stand


class _Grid:
    """Places cells in their columns. One that is merged down a column holds for each of its rows."""

    def __init__(self) -> None:
        self._merged: dict[int, tuple[int, str]] = {}  # column -> the first row after the merged cell, its text

    def place(self, number: int, cells: list[_Cell]) -> list[str]:
        self._merged = {column: span for column, span in self._merged.items() if span[0] > number}
        placed, column = {column: text for column, (_, text) in self._merged.items()}, 0
        for cell in cells:
            column = max(column, cell.column)
            while column in placed:
                column += 1
            if cell.text.strip():
                limits.require_table_size(0, column + 1)
            for n in range(column, min(column + cell.width, limits.TABLE_COLUMNS)):
                placed[n] = cell.text if n == column else ""
                if cell.height > 1:
                    self._merged[n] = number + cell.height, placed[n]
            column += cell.width
        return [placed.get(n, "") for n in range(max(placed, default=-1) + 1)]


def read_html(text: str, columns: Columns) -> list[Row]:
    page = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))
    rows: list[Row] = []
    grids: dict[Any, _Grid] = {}
    for number, row in enumerate(_html_rows(page, columns), start=1):
        cells = [
            _Cell(_html_text(cell), _integer(cell, "colspan", 1), _integer(cell, "rowspan", 1))
            for cell in row.iterchildren("td", "th")
        ]
        # A rowspan ends with its table, or with its thead or tbody.
        rows.append(Row(number, grids.setdefault(row.getparent(), _Grid()).place(number, cells)))
    if not rows:
        raise Refusal(_("The file is a web page or XML with no table in it. Save the table as XLSX or CSV."))
    return [row for row in rows if row.filled]


def _html_rows(element: Any, columns: Columns, in_data: bool = False) -> Iterator[Any]:
    """A table inside a table of data is part of a cell. Around one, a table only lays the page out."""
    if element.tag == "table" and element.find(".//table") is not None:
        plain = [row for row in _own_rows(element)[:HEADER_SEARCH_ROWS] if row.find(".//table") is None]
        titles = ([cell.text_content() for cell in row.iterchildren("td", "th")] for row in plain)
        in_data = any(len(cells) > 1 and "text" in recognise(cells, columns) for cells in titles)
    for child in element:
        if child.tag == "tr" and (in_data or child.find(".//table") is None):
            yield child
        else:
            yield from _html_rows(child, columns, in_data)


def _html_text(cell: Any) -> str:
    if not len(cell):
        return cell.text or ""
    cell.tail = None
    return Inscriptis(cell, _LAYOUT).get_text()


def read_excel_xml(text: str) -> list[list[Row]]:
    """The non-empty rows of each visible sheet."""
    sheets: list[list[Row]] = []
    rows: list[Row] = []
    grid, number = _Grid(), 0
    source, tags = io.BytesIO(text.lstrip().encode()), (f"{_SS}Row", f"{_SS}Worksheet")
    for _event, element in lxml.etree.iterparse(source, tag=tags, encoding="utf-8", resolve_entities=False):
        if element.tag == f"{_SS}Row":
            number = _integer(element, f"{_SS}Index", number + 1)
            cells = grid.place(number, list(map(_xml_cell, element.iterchildren(f"{_SS}Cell"))))
            if any(map(str.strip, cells)):
                rows.append(Row(number, cells))
            number += _integer(element, f"{_SS}Span", 0)
        else:
            width = max((n + 1 for row in rows for n, cell in enumerate(row.cells) if cell.strip()), default=0)
            for row in rows:
                row.cells, row.sheet = (row.cells + [""] * width)[:width], element.get(f"{_SS}Name", "")
            if "Hidden" not in element.findtext("{*}WorksheetOptions/{*}Visible", ""):
                sheets.append(rows)
            rows, grid, number = [], _Grid(), 0
        element.clear()
    return sheets


def _xml_cell(cell: Any) -> _Cell:
    data = cell.find(f"{_SS}Data")
    return _Cell(
        "" if data is None else "".join(data.itertext()),
        _integer(cell, f"{_SS}MergeAcross", 0) + 1,
        _integer(cell, f"{_SS}MergeDown", 0) + 1,
        _integer(cell, f"{_SS}Index", 1) - 1,
    )


def _integer(element: Any, attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return int(value) or default if value.isdecimal() else default

"""XLSX, XLS and ODS, and the web pages that some systems save under the name ".xls"."""

import io
from typing import Any

import lxml.html
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from petitions.lib import limits
from petitions.tables.headers import SEARCHED
from petitions.tables.table import Row


def read_workbook(data: bytes) -> list[list[Row]]:
    """The non-empty rows of each visible sheet that has any."""
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
        sheets = [
            _rows(*_open(workbook, sheet.name))
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    return [rows for rows in sheets if rows]


def _open(workbook: CalamineWorkbook, name: str) -> tuple[CalamineSheet, list[Any]]:
    """A sheet and its merged ranges, which the library cannot tell in ODS."""
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges or []


def _rows(sheet: CalamineSheet, merged: list[Any]) -> list[Row]:
    if sheet.start is None:
        return []
    limits.require_table_size(sheet.height - SEARCHED, sheet.width)
    top, left = sheet.start
    rows = {
        index: Row(index + 1, cells, sheet=sheet.name)
        for index, values in enumerate(sheet.to_python(), start=top)
        if any(map(str.strip, cells := [_text(value) for value in values]))
    }
    # A cell merged down a column holds for each of its rows.
    for (first, column), (last, _) in merged:
        if first in rows and 0 <= column - left < sheet.width:
            for index in range(first + 1, min(last + 1, top + sheet.height)):
                if index in rows:
                    rows[index].cells[column - left] = rows[first].cells[column - left]
    return list(rows.values())


def _text(value: Any) -> str:
    # Past 15 digits a spreadsheet has already lost some, which the exponent then shows.
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return f"{value:.14E}" if isinstance(value, float) and abs(value) >= 1e15 else str(value)


def read_web_page(text: str) -> list[Row]:
    page = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))
    for line_break in page.iter("br"):
        line_break.tail = f"\n{line_break.tail or ''}"
    rows = (
        Row(number, [str(cell.text_content()) for cell in row.iterchildren("td", "th")])
        for number, row in enumerate(page.xpath("//tr[not(.//table)]"), start=1)
    )
    return [row for row in rows if row.filled]

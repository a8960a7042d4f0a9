"""XLSX, XLS and ODS."""

import io
import re
import struct
import zipfile
from collections.abc import Iterable
from tempfile import NamedTemporaryFile
from typing import Any

import xlrd
from django.utils.translation import gettext as _
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.tables import repacking
from petitions.tables.headers import HEADER_SEARCH_ROWS
from petitions.tables.table import Row

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_ENCRYPTED_XLSX = "EncryptedPackage".encode("utf-16-le")  # the name of a stream in an OLE file
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00.{4}(.{8})", re.DOTALL)  # the record of a sheet's extent


def read_workbook(data: bytes) -> list[list[Row]]:
    """The non-empty rows of each visible sheet."""
    if data.startswith(OLE) and _is_sparse_xls(data):
        return _read_sparse_xls(data)
    positions = repacking.Positions()
    if data.startswith(OLE):
        suffix = ".xlsx" if _ENCRYPTED_XLSX in data else ".xls"
    else:
        archive = zipfile.ZipFile(io.BytesIO(data))
        limits.require_unzipped_size(archive, limits.TABLE_UNZIPPED_BYTES)
        if "mimetype" in archive.namelist():
            suffix, data = ".ods", repacking.repack_ods(archive) or data
        else:
            suffix = ".xlsb" if "xl/workbook.bin" in archive.namelist() else ".xlsx"
            data = repacking.repack_xlsx(archive, positions) or data
    # Only when a suffix names the format does calamine say why it failed.
    with NamedTemporaryFile(suffix=suffix) as file:
        file.write(data)
        file.flush()
        try:
            with CalamineWorkbook.from_path(file.name) as workbook:
                merges = suffix != ".ods"  # where calamine cannot tell them
                return [
                    _rows(workbook.get_sheet_by_name(sheet.name, load_merged_cells=merges), merges, positions)
                    for sheet in workbook.sheets_metadata
                    if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
                ]
        except PasswordError as error:
            raise Refusal(_("The file is protected by a password. Save a copy without it.")) from error
        except BaseException as error:  # a Rust panic is no Exception, and its class cannot be imported
            if isinstance(error, OSError) or type(error).__name__ == "PanicException":
                raise CalamineError from error
            raise


def _rows(sheet: CalamineSheet, merges: bool, positions: repacking.Positions) -> list[Row]:
    if sheet.start is None:
        return []
    rows = {
        positions.row(index): cells
        for index, values in enumerate(sheet.iter_rows())
        if values.count("") < len(values) and any(map(str.strip, cells := list(map(_text, values))))
    }
    columns = {positions.column(sheet.start[1] + n): n for n in range(sheet.width)}
    merged = sheet.merged_cell_ranges if merges else []
    return _to_rows(sheet.name, rows, [(top, last, columns[n]) for (top, n), (last, _n) in merged if n in columns])


def _is_sparse_xls(data: bytes) -> bool:
    """calamine would allocate a sheet's whole extent, up to 1.1 GB. xlrd does not, but reads 2.6 times slower."""
    extents = (struct.unpack("<I2xH", record) for record in _XLS_DIMENSIONS.findall(data))
    return any(rows * columns > max(len(data) // 8, 100_000) for rows, columns in extents)


def _read_sparse_xls(data: bytes) -> list[list[Row]]:
    def text(cell: xlrd.sheet.Cell) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return str(xlrd.xldate_as_datetime(cell.value, book.datemode))
        value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
        return "" if cell.ctype == xlrd.XL_CELL_ERROR else _text(value)

    def rows_of(sheet: xlrd.sheet.Sheet) -> list[Row]:
        texts = enumerate(list(map(text, row)) for row in sheet.get_rows())
        rows = {index: cells for index, cells in texts if any(map(str.strip, cells))}
        return _to_rows(sheet.name, rows, [(top, stop - 1, left) for top, stop, left, _n in sheet.merged_cells])

    try:
        book = xlrd.open_workbook(
            file_contents=data, ragged_rows=True, formatting_info=True, logfile=io.StringIO()
        )
        return [rows_of(sheet) for sheet in book.sheets() if not sheet.visibility]
    except MemoryError:
        raise
    except Exception as error:  # xlrd lets a damaged file fail in any way
        raise ValueError from error


def _to_rows(sheet: str, rows: dict[int, list[str]], merged: Iterable[tuple[int, int, int]]) -> list[Row]:
    """Rows of one width. A cell merged down a column, (first row, last row, column), holds for each of them."""
    width = max(map(len, rows.values()), default=0)
    while width and not any(len(cells) >= width and cells[width - 1].strip() for cells in rows.values()):
        width -= 1
    limits.require_table_size(len(rows) - HEADER_SEARCH_ROWS, width)
    for cells in rows.values():
        cells[width:] = [""] * (width - len(cells))
    for first, last, column in merged:
        if first in rows and column < width:
            for index in filter(rows.__contains__, range(first + 1, last + 1)):
                rows[index][column] = rows[first][column]
    return [Row(index + 1, cells, sheet=sheet) for index, cells in rows.items()]


def _text(value: Any) -> str:
    # Past 15 digits a spreadsheet has already lost some, which the exponent then shows.
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return f"{value:.14E}" if isinstance(value, float) and abs(value) >= 1e15 else str(value)

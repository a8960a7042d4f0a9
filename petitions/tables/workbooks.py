"""XLSX, XLS and ODS."""

import io
import zipfile
from tempfile import NamedTemporaryFile
from typing import Any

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


def read_workbook(data: bytes) -> list[list[Row]]:
    """The non-empty rows of each visible sheet."""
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
    left = sheet.start[1]
    rows = {
        positions.row(index): cells
        for index, values in enumerate(sheet.iter_rows())
        if values.count("") < len(values) and any(map(str.strip, cells := list(map(_text, values))))
    }
    width = sheet.width
    while width and not any(cells[width - 1].strip() for cells in rows.values()):
        width -= 1
    limits.require_table_size(len(rows) - HEADER_SEARCH_ROWS, width)
    # A cell merged down a column holds for each of its rows.
    columns = {positions.column(left + n): n for n in range(width)}
    for (first, column), (last, _column) in sheet.merged_cell_ranges if merges else ():
        if first in rows and column in columns:
            for index in filter(rows.__contains__, range(first + 1, last + 1)):
                rows[index][columns[column]] = rows[first][columns[column]]
    for cells in rows.values():
        del cells[width:]
    return [Row(index + 1, cells, sheet=sheet.name) for index, cells in rows.items()]


def _text(value: Any) -> str:
    # Past 15 digits a spreadsheet has already lost some, which the exponent then shows.
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return f"{value:.14E}" if isinstance(value, float) and abs(value) >= 1e15 else str(value)

"""One reader for every table that people bring: CSV, TSV, XLSX, XLS, ODS, JSON and JSON Lines."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Sequence
from typing import IO

import charset_normalizer
from django.utils.translation import gettext as _
from lxml.etree import ParserError
from python_calamine import CalamineError, PasswordError

from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.tables import escaping
from petitions.tables.delimited import read_delimited
from petitions.tables.headers import loose_key, recognise, table_of
from petitions.tables.objects import read_objects
from petitions.tables.table import Columns, Row, Table
from petitions.tables.workbooks import read_web_page, read_workbook

__all__ = ["Columns", "Row", "Table", "read_table"]

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON = re.compile(r"""\s*(?:(?:```|//).*\n\s*)?(?:\{|\[\s*[{\]"])""")
_WEB_PAGE = re.compile(r"\s*<(?:!doctype|html|head|meta|style|body|table|div)", re.IGNORECASE)
_UTF8_ACCENT = re.compile(b"\xc3[\xa1\xa3\xa7\xa9\xaa\xad\xb3\xb5\xba]")  # á ã ç é ê í ó õ ú
_GUARDED_NUMBER = re.compile(r"""="[\d./-]+"|'[\d./-]+""")  # how systems keep Excel from dropping zeros
_NOT_TEXT = re.compile("[\x00-\x08]")


def read_table(file: IO[bytes], columns: Columns, required: Sequence[str] = (), *, trim: bool = True) -> Table:
    """Read a file by what it holds, whatever its name, and recognise its columns.

    Cells from other programs' spreadsheets lose their outer spaces and have their accents composed, unless
    `trim` is off. Those of JSON and of our own exports are kept exactly.
    """
    data = limits.read_up_to(file, limits.TABLE_BYTES)
    try:
        content = _read(data, columns)
    except PasswordError as error:
        raise Refusal(_("The file is protected by a password. Save a copy without it.")) from error
    except (CalamineError, ParserError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise _not_a_table() from error
    if isinstance(content, Table):
        table, trim = content, False
    else:
        table = _join([table_of(rows, columns) for rows in content if rows], columns, required)
    limits.require_table_size(len(table.rows), len(table.header))

    if escaping.is_ours(table.header) and table is not content:
        trim = False
        restore = escaping.mend_codes if data.startswith(_ZIP) else escaping.restore
        for row in table.rows:
            row.cells = list(map(restore, row.cells))
        escaping.rejoin(table)
    table.mapping = recognise(table.header, columns)
    needed = {table.mapping[name] for name in required if name in table.mapping and table is not content}
    for row in table.rows:
        if len(row.cells) != len(table.header):
            _fit_to_header(row, table.header, needed)
        if trim:
            row.cells = list(map(_trimmed, row.cells))
    table.header = [title or _("Column %(number)s") % {"number": n} for n, title in enumerate(table.header, 1)]
    return table


def _read(data: bytes, columns: Columns) -> Table | list[list[Row]]:
    """A table, where the format names its columns, or else each sheet's rows."""
    if data.startswith(_ZIP):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if members := [name for name in archive.namelist() if name.endswith(".jsonl")]:  # from doccano
            limits.require_unzipped_size(archive, limits.TABLE_BYTES)
            return _read_text(b"\n".join(map(archive.read, members)), columns)
        limits.require_unzipped_size(archive, limits.TABLE_UNZIPPED_BYTES)
    return read_workbook(data) if data.startswith((_ZIP, _OLD_OFFICE)) else _read_text(data, columns)


def _read_text(data: bytes, columns: Columns) -> Table | list[list[Row]]:
    encoding = _encoding_of(data)
    start = data[:4096].decode(encoding, "ignore")
    if start.startswith("%PDF") or len(_NOT_TEXT.findall(start)) > max(3, len(start) // 10):
        raise _not_a_table()
    if _JSON.match(start):
        return read_objects(data.decode(encoding), columns)
    if _WEB_PAGE.match(start):
        return [read_web_page(data.decode(encoding))]
    return [read_delimited(data, encoding, columns)]


def _encoding_of(data: bytes) -> str:
    encodings = ["utf_8", "utf_16", "cp1252"]
    # No threshold: a petition may look as untidy as it likes.
    found = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=1e9, preemptive_behaviour=False)
    if not found:
        raise _not_a_table()
    encoding = min((name for match in found for name in match.could_be_from_charset), key=encodings.index)
    if encoding == "cp1252" and _UTF8_ACCENT.search(data):
        raise Refusal(_("The file mixes two encodings, which would spoil its accents. Export it again."))
    return "utf_8_sig" if encoding == "utf_8" else encoding


def _join(sheets: list[Table], columns: Columns, required: Sequence[str]) -> Table:
    """The likeliest sheet and all others with its header, such as one for each year."""
    if not sheets:
        raise Refusal(_("The file is empty."))

    def promise(sheet: Table) -> tuple[bool, int, int]:
        known = recognise(sheet.header, columns)
        return bool(sheet.rows) and known.keys() >= set(required), len(known), len(sheet.rows)

    table = Table(max(sheets, key=promise).header, [])
    for sheet in sheets:
        if list(map(loose_key, sheet.header)) == list(map(loose_key, table.header)):
            table.rows += sheet.rows
            table.notes += sheet.notes
        elif sheet.rows:
            message = _("The sheet “%(sheet)s” has other columns and was not read.")
            table.notes.append(message % {"sheet": sheet.rows[0].sheet})
    if len(sheets) == 1:
        for row in table.rows:
            row.sheet = ""
    return table


def _fit_to_header(row: Row, header: list[str], needed: set[int]) -> None:
    """Spreadsheets leave out empty cells at the end of a row. One that ends in a needed cell may be cut short."""
    width, found = len(header), len(row.cells)
    if any(map(str.strip, row.cells[width:])) or (found - 1 in needed and any(header[found:])):
        message = _("The row has %(found)s columns and the header has %(width)s. Check its separators and quotes.")
        row.problem = row.problem or message % {"found": found, "width": width}
        row.cells[width - 1 :] = [" ".join(row.cells[width - 1 :])] if found > width else []
    row.cells = row.cells[:width] + [""] * (width - len(row.cells))


def _trimmed(cell: str) -> str:
    cell = unicodedata.normalize("NFC", cell.strip("\x00").strip())
    return cell.strip("=\"'") if cell.startswith(("=", "'")) and _GUARDED_NUMBER.fullmatch(cell) else cell


def _not_a_table() -> Refusal:
    return Refusal(_("The file is damaged, or is not a table in CSV, TSV, XLSX, XLS, ODS, JSON or JSONL."))

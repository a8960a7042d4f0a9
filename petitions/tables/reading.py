"""One reader for every table, which tells the format from the content."""

import io
import re
import shutil
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile
from typing import IO, Any

from django.utils.translation import gettext as _
from lxml.etree import LxmlError
from python_calamine import CalamineError

from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.lib.isolation import run_isolated
from petitions.tables import annotations, escaping
from petitions.tables.decoding import decode_lines
from petitions.tables.delimited import read_delimited
from petitions.tables.headers import loose_key, recognise, to_table
from petitions.tables.json_files import read_json
from petitions.tables.markup import read_excel_xml, read_html
from petitions.tables.table import Columns, Row, Table
from petitions.tables.workbooks import OLE, ZIP, read_workbook

_DAMAGED = (CalamineError, LxmlError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_JSON = re.compile(r"""\s*(?://.*\n\s*)?(?:\{|\[\s*[{\]"])""")
_MARKUP = re.compile(r"\s*<(?:[!?]|(?:html|head|meta|style|body|table|div|p|h\d|font|center|workbook)\b)", re.I)
_GUARDED_NUMBER = re.compile(r"""="[\d./-]+"|'[\d./-]+""")  # how systems keep Excel from dropping zeros
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1b]")


def read_table(file: IO[bytes], columns: Columns, required: Sequence[str] = (), *, trim: bool = True) -> Table:
    """Read a file and recognise its columns. The web process calls this only through `read_isolated`.

    Cells from other programs' spreadsheets lose their outer spaces and have their accents composed, unless
    `trim` is off. Those of JSON, Label Studio and our own exports are kept exactly.
    """
    data = limits.read_up_to(file, limits.TABLE_BYTES)
    try:
        table = _read(data, columns, required)
    except _DAMAGED as error:
        raise _not_a_table() from error
    limits.require_table_size(len(table.rows), len(table.header))

    is_json = table.exact
    if not is_json and any(map(escaping.is_own_column, table.header)):
        unescape = escaping.unescape_xml_codes if data.startswith(ZIP) else escaping.unescape_formula
        for row in table.rows:
            row.cells = list(map(unescape, row.cells))
        escaping.rejoin(table)
        table.exact = True
    mapping = recognise(table.header, columns)
    needed = set() if is_json else {mapping[name] for name in required if name in mapping}
    for row in table.rows:
        if len(row.cells) != len(table.header):
            _fit_to_header(row, table.header, needed)
    annotations.merge_label_studio(table, columns)
    if trim and not table.exact:
        for row in table.rows:
            row.cells = list(map(_trim, row.cells))
    table.mapping = recognise(table.header, columns)
    table.header = [title or _("Column %(number)s") % {"number": n} for n, title in enumerate(table.header, 1)]
    return table


def read_small_table(file: IO[bytes], columns: Columns, required: Sequence[str], max_rows: int) -> Table:
    """A table that the web process may hold: it has few rows, and only the recognised columns."""
    table = read_table(file, columns, required)
    table.require(*required)
    table.require_rows()
    if len(table.rows) > max_rows:
        raise Refusal(_("A file can have up to %(limit)s rows.") % {"limit": max_rows})
    for row in (header := Row(0, table.header), *table.rows):
        row.cells = [row.cells[column] for column in table.mapping.values()]
    limits.require_size(sum(len(cell) for row in table.rows for cell in row.cells), limits.SMALL_TABLE_BYTES)
    return Table(header.cells, table.rows, {name: n for n, name in enumerate(table.mapping)}, table.notes)


def read_isolated[T](read: Callable[..., T], file: IO[bytes], *arguments: Any) -> T:
    """Return `read(file, *arguments)` from a process of its own. The result should be small."""
    limits.require_size(size := file.seek(0, 2), limits.TABLE_BYTES)
    file.seek(0)
    with NamedTemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        # The least is what calamine reserves for an XLS sheet that understates its extent.
        megabytes = min(1536 + 50 * size // limits.MEGABYTE, limits.TABLE_MEMORY // limits.MEGABYTE)
        return run_isolated(
            _read_path, read, Path(copy.name), *arguments, seconds=limits.TABLE_SECONDS, megabytes=megabytes
        )


def _read_path[T](read: Callable[..., T], path: Path, *arguments: Any) -> T:
    with path.open("rb") as file:
        return read(file, *arguments)


def _read(data: bytes, columns: Columns, required: Sequence[str]) -> Table:
    if data.startswith(ZIP):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise Refusal(_("The file is protected by a password. Save a copy without it."))
        if not {"xl/workbook.xml", "mimetype", "[Content_Types].xml"} & set(archive.namelist()):
            return _read_archive(archive, columns, required)
    if data.startswith((ZIP, OLE)):
        return _join_sheets([to_table(rows, columns) for rows in read_workbook(data) if rows], columns, required)
    return _join_sheets(_read_text(data, columns), columns, required)


def _read_archive(archive: zipfile.ZipFile, columns: Columns, required: Sequence[str]) -> Table:
    """As doccano exports a project: a file for each annotator, or one for all."""
    limits.require_unzipped_size(archive, limits.TABLE_BYTES)
    paths = [path for path in map(PurePosixPath, archive.namelist()) if not path.name.startswith(".")]
    if names := [str(path) for path in paths if path.suffix == ".jsonl"]:
        sheets = _read_text(b"\n".join(map(archive.read, names)), columns)
    elif names := [str(path) for path in paths if path.suffix in (".csv", ".json")]:
        sheets = [sheet for name in names for sheet in _read_text(archive.read(name), columns, name)]
    else:
        raise _not_a_table()
    table = _join_sheets(sheets, columns, required)
    if len(names) > 1:
        annotations.merge_doccano(table, columns)
    return table


def _read_text(data: bytes, columns: Columns, name: str = "") -> list[Table]:
    lines, has_bad_bytes = decode_lines(data)
    if "".join(lines[:3]).lstrip().startswith("```"):  # copied from a chat or a wiki
        lines = [line for line in lines if not line.lstrip().startswith("```")]
    start = "".join(line[:4096] for line in lines[:100])[:4096]
    if start.startswith("%PDF") or len(_NOT_TEXT.findall(start)) > max(3, len(start) // 20):
        raise _not_a_table()
    if _JSON.match(start):
        tables = [read_json("".join(lines), columns)]
    else:
        if not _MARKUP.match(start):
            sheets = [read_delimited(lines, columns)]
        elif re.search(r"<(?:\w+:)?Workbook\b", start):
            sheets = read_excel_xml("".join(lines))
        else:
            sheets = [read_html("".join(lines), columns)]
        tables = [to_table(rows, columns) for rows in sheets if rows]
    for table in tables if has_bad_bytes or name else ():
        if has_bad_bytes and "\ufffd" in "".join(table.header):
            raise Refusal(_("The file mixes two encodings, which would spoil its accents. Export it again."))
        for row in table.rows:
            row.sheet = row.sheet or name
            if has_bad_bytes and "\ufffd" in "".join(row.cells):
                row.problem = _("A character (�) was cut in half, or is in another encoding. Type it again.")
    return tables


def _join_sheets(sheets: list[Table], columns: Columns, required: Sequence[str]) -> Table:
    """The likeliest sheet and all others with its header, such as one for each year."""
    if not sheets:
        raise Refusal(_("The file is empty."))

    def likelihood(sheet: Table) -> tuple[bool, int, int]:
        known = recognise(sheet.header, columns)
        return bool(sheet.rows) and known.keys() >= set(required), len(known), len(sheet.rows)

    best = max(sheets, key=likelihood)
    table = Table(best.header, [], exact=best.exact)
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


def _trim(cell: str) -> str:
    cell = unicodedata.normalize("NFC", cell.strip("\x00").strip())
    return cell.strip("=\"'") if cell.startswith(("=", "'")) and _GUARDED_NUMBER.fullmatch(cell) else cell


def _not_a_table() -> Refusal:
    return Refusal(_("The file is damaged, or is not a table in CSV, TSV, XLSX, XLS, ODS, JSON or JSONL."))

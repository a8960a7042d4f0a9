"""Rewriting the workbooks that calamine cannot read as they are.

It rejects the namespaces of Strict Open XML, and allocates the whole rectangle around a sheet's cells: 800 MB for
a stray space in Z999999. openpyxl streams a sheet, but reads four times more slowly.
"""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

_STRICT = b"http://purl.oclc.org/ooxml/officeDocument/relationships"
_TRANSITIONAL = b"http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_SCANNED_BYTES = 2**18
_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3}[1-9]\d{0,6})"')
_REFERENCE = re.compile(rb'(<(?:\w+:)?(?:c|row)\s[^<>]*?\br=")([A-Z]{0,3})([1-9]\d{0,6})(?=")')
_EMPTY_ODS_CELLS = re.compile(rb'number-columns-repeated="\d{4,}"(?=[^<>]*/>)')
_EMPTY_ODS_ROWS = re.compile(rb'number-rows-repeated="\d{4,}"(?=[^<>]*>(?:\s*<[^<>]*/>)*\s*</table:table-row>)')


@dataclass
class Positions:
    """Where each row and column was before the empty ones were taken out, counting from zero."""

    rows: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)

    def row(self, index: int) -> int:
        return self.rows[index] if index < len(self.rows) else index

    def column(self, index: int) -> int:
        return self.columns[index] if index < len(self.columns) else index


def repack_xlsx(archive: zipfile.ZipFile, positions: Positions) -> bytes | None:
    """None if the workbook can be read as it is. Fills in `positions` if it moves any cell."""
    names = archive.namelist()
    sheets = list(filter(_SHEET.fullmatch, names))
    is_strict = "_rels/.rels" in names and _STRICT in archive.read("_rels/.rels")
    if not is_strict and all(_is_dense(archive, name) for name in sheets):
        return None
    numbers: set[bytes] = set()
    letters: set[bytes] = set()
    for name in sheets:
        for match in _REFERENCE.finditer(archive.read(name)):
            letters.add(match[2])
            numbers.add(match[3])
    by_row = sorted(numbers, key=int)
    by_column = sorted(letters - {b""}, key=lambda each: (len(each), each))
    positions.rows = [int(number) - 1 for number in by_row]
    positions.columns = [xl_cell_to_rowcol(f"{each.decode()}1")[1] for each in by_column]
    moved = {old: b"%d" % new for new, old in enumerate(by_row, start=1)} | {b"": b""}
    moved |= {old: xl_col_to_name(new).encode() for new, old in enumerate(by_column)}

    def rewrite(name: str, xml: bytes) -> bytes:
        if name in sheets:
            xml = _DIMENSION.sub(b'dimension ref="A1"', xml, count=1)
            return _REFERENCE.sub(lambda match: match[1] + moved[match[2]] + moved[match[3]], xml)
        return xml.replace(_STRICT, _TRANSITIONAL) if name.endswith((".rels", "workbook.xml")) else xml

    return _repack(archive, rewrite)


def _is_dense(archive: zipfile.ZipFile, name: str) -> bool:
    """A large sheet's stated size is trusted, to save reading it twice. A false one meets the limit on memory."""
    size = archive.getinfo(name).file_size
    with archive.open(name) as sheet:
        xml = sheet.read(_SCANNED_BYTES)
    cells = {b"".join(match.group(2, 3)) for match in _REFERENCE.finditer(xml) if match[2]}
    places = [xl_cell_to_rowcol(cell.decode()) for cell in cells.union(_DIMENSION.findall(xml))] or [(0, 0)]
    rows, columns = map(max, zip(*places, strict=True))
    return (rows + 1) * (columns + 1) < max(size // 8, 100_000)


def repack_ods(archive: zipfile.ZipFile) -> bytes | None:
    """Shorten each run of a thousand or more empty rows or cells to one. Rows below it get a lower number."""
    if "content.xml" not in archive.namelist():
        return None
    content, rows = _EMPTY_ODS_ROWS.subn(b'number-rows-repeated="1"', archive.read("content.xml"))
    content, cells = _EMPTY_ODS_CELLS.subn(b'number-columns-repeated="1"', content)
    return _repack(archive, lambda name, xml: content if name == "content.xml" else xml) if rows + cells else None


def _repack(archive: zipfile.ZipFile, rewrite: Callable[[str, bytes], bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, rewrite(name, archive.read(name)))
    return file.getvalue()

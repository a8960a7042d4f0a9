"""Streaming writers, in forms that `read_table` reads back unchanged."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain, islice
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import xlsxwriter

from petitions.tables.escaping import escape_formula, escape_xml_codes

SHEET_ROWS = 2**20

Cell = str | float

_CHUNK_ROWS = 500
_CHUNK_BYTES = 2**18


def write_jsonl(records: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for chunk in batched(records, _CHUNK_ROWS, strict=False):
        piece = "".join(f"{encode(record)}\n" for record in chunk)
        # Valid as they are, but many programs take them for the end of a line.
        for separator in "\x85\u2028\u2029":
            piece = piece.replace(separator, json.dumps(separator)[1:-1])
        yield piece.encode()


def write_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    """With a byte-order mark, semicolons and decimal commas, which is what Excel expects in Brazil."""
    yield "\ufeff".encode()
    for chunk in batched(chain([header], rows), _CHUNK_ROWS, strict=False):
        piece = io.StringIO()
        writer = csv.writer(piece, delimiter=";", quoting=csv.QUOTE_ALL)
        writer.writerows(
            [
                cell and escape_formula(cell) if isinstance(cell, str) else str(cell).replace(".", ",")
                for cell in row
            ]
            for row in chunk
        )
        yield piece.getvalue().encode()


def write_xlsx(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    """Strings are written as such, so none is a formula and none loses its leading zeros."""
    with TemporaryDirectory() as folder, TemporaryFile() as file:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(file, options) as workbook:
            bold, rows = workbook.add_format({"bold": True}), iter(rows)
            following = [next(rows, ())]
            while following:
                sheet = workbook.add_worksheet()
                sheet.freeze_panes(1, 0)
                sheet.set_column(0, len(header) - 1, 18)
                for column, title in enumerate(header):
                    sheet.write_string(0, column, title, bold)
                for number, row in enumerate(chain(following, islice(rows, SHEET_ROWS - 2)), start=1):
                    for column, cell in enumerate(row):
                        if not isinstance(cell, str):
                            sheet.write_number(number, column, cell)
                        elif cell:
                            sheet.write_string(number, column, escape_xml_codes(cell))
                following = list(islice(rows, 1))
        file.seek(0)
        yield from iter(lambda: file.read(_CHUNK_BYTES), b"")

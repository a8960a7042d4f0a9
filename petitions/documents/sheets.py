"""A spreadsheet as text: a line for each row, and a blank line between sheets."""

import io
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook

from petitions.documents import archives
from petitions.documents.result import Extract, Unreadable
from petitions.records.validators import MAX_CHARACTERS


def read(data: bytes) -> Extract:
    if data.startswith(b"PK"):
        with archives.opened(data):  # which refuses one that is too large once unzipped
            pass
    text = io.StringIO()
    try:
        for line in _lines(CalamineWorkbook.from_filelike(io.BytesIO(data))):
            text.write(f"{line}\n")
            if text.tell() > 2 * MAX_CHARACTERS:
                break
    except CalamineError as error:
        raise Unreadable from error
    return Extract(text.getvalue())


def _lines(workbook: CalamineWorkbook) -> Iterator[str]:
    for name in workbook.sheet_names:
        for row in workbook.get_sheet_by_name(name, load_merged_cells=False).to_python():
            if cells := [
                str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
                for cell in row
                if cell != ""
            ]:
                yield " | ".join(cells)
        yield ""

"""Writing any text into a spreadsheet so that it stays text, and getting the same text back.

A column whose name starts with `MARK` tells the reader that a file is ours, and that these changes are in it.
"""

import re
from collections.abc import Iterable

from petitions.tables.table import Table

MARK = "triagem_"
CELL = 32_000  # a spreadsheet's cell holds 32,767 UTF-16 units
SMALLEST_CELL = CELL // 2  # in characters, when each may take two units

_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_XML_CODE = re.compile("(?<=_x[0-9A-Fa-f]{4})")
_BROKEN_XML_CODE = re.compile(f"{_XML_CODE.pattern}\u2060")
_GROWS = re.compile("_x|[\U00010000-\U0010ffff]")
_CONTINUATION = re.compile(r"text_\d+|")


def is_ours(header: Iterable[str]) -> bool:
    return any(title.startswith(MARK) for title in header)


def defuse(cell: str) -> str:
    """Put an apostrophe before a would-be formula, even one that has some already, so that it can be undone."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def restore(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def break_codes(cell: str) -> str:
    """XLSX spells control characters as "_x000D_", and its writer's escaping misses some text that looks so."""
    return _XML_CODE.sub("\u2060", cell) if "_x" in cell else cell


def mend_codes(cell: str) -> str:
    return _BROKEN_XML_CODE.sub("", cell) if "_x" in cell else cell


def split(text: str) -> list[str]:
    """The pieces of a text, each of which fits a cell."""
    size = SMALLEST_CELL if len(text) > SMALLEST_CELL and _GROWS.search(text) else CELL
    return [text[start : start + size] for start in range(0, len(text), size)]


def rejoin(table: Table) -> None:
    """Put the columns after `text` back into it."""
    if "text" not in table.header:
        return
    start = end = table.header.index("text")
    while end + 1 < len(table.header) and _CONTINUATION.fullmatch(table.header[end + 1]):
        end += 1
    last = end + 1 if end + 1 < len(table.header) else None
    del table.header[start + 1 : last]
    for row in table.rows:
        row.cells[start:last] = ["".join(row.cells[start:last])]

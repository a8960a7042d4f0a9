"""Writing any text into a spreadsheet so that it stays text, and getting the same text back.

A column named like `triagem_protocol` or "Protocolo (Triagem)" tells the reader that a file is ours, and so has
these escapes.
"""

import re

from petitions.tables.table import Table

CELL = 32_000  # a spreadsheet's cell holds 32,767 UTF-16 units
SMALLEST_CELL = CELL // 2  # in characters, when each may take two units

_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_XML_CODE = re.compile("(?<=_x[0-9A-Fa-f]{4})")
_ESCAPED_XML_CODE = re.compile(f"{_XML_CODE.pattern}\u2060")
_GROWS = re.compile("_x|[\U00010000-\U0010ffff]")
# The column of the text in each kind of export, and the names of the columns in which a long one goes on.
CONTINUATIONS = {"text": "text_{}", "Relato": "Relato (parte {})"}


def is_own_column(title: str) -> bool:
    return title.startswith("triagem_") or title.endswith("(Triagem)")


def escape_formula(cell: str) -> str:
    """Put an apostrophe before a would-be formula, even one that has some already, so that it can be undone."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def escape_xml_codes(cell: str) -> str:
    """XLSX spells control characters as "_x000D_", and its writer's escaping misses some text that looks so."""
    return _XML_CODE.sub("\u2060", cell) if "_x" in cell else cell


def unescape_xml_codes(cell: str) -> str:
    return _ESCAPED_XML_CODE.sub("", cell) if "_x" in cell else cell


def split(text: str) -> list[str]:
    """The pieces of a text, each of which fits a cell."""
    size = SMALLEST_CELL if len(text) > SMALLEST_CELL and _GROWS.search(text) else CELL
    return [text[start : start + size] for start in range(0, len(text), size)]


def rejoin(table: Table) -> None:
    """Put a long text's pieces back into one column. Those past the header's end have no title."""
    if (title := next(filter(CONTINUATIONS.__contains__, table.header), None)) is None:
        return
    start = end = table.header.index(title)
    while table.header[end + 1 : end + 2] in ([""], [CONTINUATIONS[title].format(end - start + 2)]):
        end += 1
    last = end + 1 if end + 1 < len(table.header) else None
    del table.header[start + 1 : last]
    for row in table.rows:
        row.cells[start:last] = ["".join(row.cells[start:last])]

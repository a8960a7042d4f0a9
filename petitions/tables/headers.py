"""Finding the header among title rows, and recognising its column names."""

import re
from collections.abc import Sequence
from functools import lru_cache

from django.utils.translation import gettext as _

from petitions.ml.text import fold
from petitions.tables.escaping import is_own_column
from petitions.tables.table import Columns, Row, Table

HEADER_SEARCH_ROWS = 50
LONGEST_TITLE = 80

_STOP_WORDS = frozenset({"a", "ao", "da", "das", "de", "do", "dos", "e", "o", "of"})
_NUMBER_SIGN = re.compile(r"^(?:n|no|nr|nro|num|numero)\b\W*")
_TOTAL = re.compile(r"(?:sub)?total(?: geral| de \w+)?[\s:.\d]*")


def loose_key(name: str) -> str:
    """The same for "Data do Registro" and "DATA DE REGISTRO": stop words are ignored."""
    return "".join(word for word in re.findall(r"[^\W_]+", fold(name)) if word not in _STOP_WORDS)


def recognise(header: Sequence[str], columns: Columns) -> dict[str, int]:
    positions: dict[str, int] = {}
    for position, title in enumerate(header):
        if len(title) <= LONGEST_TITLE and not is_own_column(title):
            positions.setdefault(_title_key(title), position)
    mapping: dict[str, int] = {}
    for name, spellings in columns.items():
        found = (positions.get(_title_key(spelling)) for spelling in (name, *spellings))
        free = [position for position in found if position is not None and position not in mapping.values()]
        if free:
            mapping[name] = free[0]
    return mapping


@lru_cache(maxsize=1000)
def _title_key(title: str) -> str:
    """The same for "Nº do Protocolo (opcional)" and "protocolo"."""
    bare = re.sub(r"\(.*\)", "", fold(title)).strip()
    return bare and loose_key(_NUMBER_SIGN.sub("", bare) or "numero")


def find_header(rows: Sequence[Row], columns: Columns) -> int:
    """The row with the most known names or, where there are none, the first full row."""
    top = rows[:HEADER_SEARCH_ROWS]
    known = [len(recognise(row.cells, columns)) for row in top]
    widest = max(row.filled for row in top)
    full = next(position for position, row in enumerate(top) if row.filled == widest)
    best = known.index(max(known))
    # One known word in a row among the data, or in a title, may be a coincidence.
    is_title = top[best].filled == 1 and top[best].cells[0].strip()
    likely = best <= full and len(top[best].cells) >= widest and not is_title
    return best if known[best] > 1 or (known[best] and (likely or widest == 1)) else full


def to_table(rows: list[Row], columns: Columns) -> Table:
    """Cut the titles, repeated headers and totals off a sheet's non-empty rows."""
    start = find_header(rows, columns)
    header, body = [cell.strip() for cell in rows[start].cells], rows[start + 1 :]
    if not recognise(header, columns) and max(map(len, header)) > LONGEST_TITLE:
        header, body = [""] * len(header), rows[start:]  # there is no header: this is already data
    table = Table(header, [row for row in body if row.cells != header])
    if start:
        table.notes.append(_("The rows above row %(row)s were taken as a title.") % {"row": rows[start].place})
    while table.rows and _is_total(table.rows[-1]):
        table.notes.append(_("Row %(row)s was taken as a total.") % {"row": table.rows.pop().place})
    return table


def _is_total(row: Row) -> bool:
    return bool(_TOTAL.fullmatch(fold(" ".join(row.cells)).strip()))

"""A file's first rows and column statistics, small enough for the web process. It imports no models."""

import json
import re
from collections import Counter
from dataclasses import asdict, dataclass, replace
from itertools import accumulate, islice, takewhile
from typing import IO, Self

from petitions.imports.columns import COLUMNS, filled
from petitions.lib.booleans import parse_boolean
from petitions.ml.text import fold
from petitions.tables import Row, Table, read_table
from petitions.tables.dates import month_first_example, parse_date
from petitions.tables.escaping import is_own_column

SAMPLE_ROWS = 2000
SAMPLE_CHARACTERS = 2_000_000
COUNTED_VALUES = 1000  # in each column
LONGEST_VALUE = 200

# Matched against folded titles, and the second against whole cells.
_SECRECY_TITLE = re.compile(
    r"sigil|segred|secre[tc][oay]?\b|anon[iy]m|confiden[ct]ial|preservad|preservar|restrit|withh"
)
_SECRECY_CELL = re.compile(r"sigilos[oa]|anonim[oa]|confidencial|identidade preservada|segredo de justica")
_DISCLOSURE_TITLE = re.compile(r"identifica(?:d[oa]|r)\b|divulga|oculta")  # where "no" may be the secret answer
_URGENCY_TITLE = re.compile(r"urgen|risco imediato")
_DATE_TITLE = re.compile(r"\b(?:data|date|dt|dia)(?![a-z])")
_RECEIPT_TITLE = re.compile(r"receb|cadastr|regist|entrada|abert|protocol|cria|creat|envi|inclu|carimbo")
_OTHER_DATE_TITLE = re.compile(
    r"nasc|birth|prazo|venc|due|limite|encerr|conclu|fecha|arquiv|respo|atualiz|alter|updat|label studio"
)


@dataclass
class Column:
    counts: dict[str, int]  # of its commonest short values, commonest first
    month_first_example: str | None
    # The field that it may hold, to judge by its title and values: "received", "secret", "urgent" or "".
    resembles: str


@dataclass
class Summary:
    table: Table  # with the first rows only
    total: int
    columns: list[Column]

    def likeliest_mapping(self) -> dict[str, int]:
        """The columns that were recognised by name, and the date's if only one can be it."""
        mapping = self.table.mapping
        dates = [n for n, column in enumerate(self.columns) if column.resembles == "received"]
        named = [n for n in dates if _RECEIPT_TITLE.search(fold(self.table.header[n]))]
        likeliest = [n for n in named or dates if n not in mapping.values()]
        return (
            mapping | {"received": likeliest[0]} if "received" not in mapping and len(likeliest) == 1 else mapping
        )

    def to_json(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def from_json(cls, data: bytes) -> Self:
        stored = json.loads(data)
        table = Table(**stored["table"] | {"rows": [Row(**row) for row in stored["table"]["rows"]]})
        return cls(table, stored["total"], [Column(**column) for column in stored["columns"]])


def read_summary(file: IO[bytes]) -> Summary:
    return summarise(read_table(file, COLUMNS, ["text"]))


def summarise(table: Table) -> Summary:
    table.require_rows()
    sizes = accumulate(sum(map(len, row.cells)) for row in table.rows[:SAMPLE_ROWS])
    sampled = sum(1 for _ in takewhile(SAMPLE_CHARACTERS.__ge__, sizes))
    valid = [row.cells for row in table.rows if not row.problem]
    columns = [_describe(title, Counter([cells[n] for cells in valid])) for n, title in enumerate(table.header)]
    return Summary(replace(table, rows=table.rows[: max(sampled, 1)]), len(table.rows), columns)


def _describe(title: str, cells: Counter[str]) -> Column:
    counts: Counter[str] = Counter()
    for cell, count in cells.most_common(COUNTED_VALUES):
        if len(cell) <= LONGEST_VALUE and filled(cell):
            counts[filled(cell)] += count
    title = "" if is_own_column(title) else fold(title)
    tried = list(islice(counts, 20))
    # A bare number is a date only under a title that says so.
    dates = [cell for cell in tried if _is_date(cell, numbers=bool(_DATE_TITLE.search(title)))]
    example = month_first_example(map(str.strip, cells)) if dates else None
    is_all_no = all(parse_boolean(cell) is False or not filled(cell) for cell in cells)
    if not title:
        resembles = ""
    elif 2 * len(dates) > len(tried):
        resembles = "" if _OTHER_DATE_TITLE.search(title) else "received"
    elif (
        (_SECRECY_TITLE.search(title) and not is_all_no)
        or (_DISCLOSURE_TITLE.search(title) and counts)
        or any(_SECRECY_CELL.fullmatch(fold(cell)) for cell in counts if len(cell) < 30)
    ):
        resembles = "secret"
    else:
        resembles = "urgent" if _URGENCY_TITLE.search(title) and not is_all_no else ""
    return Column(dict(counts.most_common()), example, resembles)


def _is_date(cell: str, *, numbers: bool) -> bool:
    if not numbers and re.fullmatch(r"\d+(?:[.,]\d+)?", cell):
        return False
    return bool(parse_date(cell) or parse_date(cell, month_first=True))

"""CSV and TSV.

The separator is chosen here, because CleverCSV splits a file of one column at the commas in its sentences.
"""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from django.utils.translation import gettext as _

from petitions.lib import limits
from petitions.tables.headers import HEADER_SEARCH_ROWS, find_header, recognise
from petitions.tables.table import Columns, Row

# The first never occurs, and so stands for a file of one column. It wins a tie, as later rows may have the others.
SEPARATORS = ("\x1f", ";", "\t", ",", "|")

csv.field_size_limit(limits.TABLE_BYTES)


def read_delimited(lines: list[str], columns: Columns) -> list[Row]:
    separator = max(
        SEPARATORS, key=lambda each: _score(list(islice(_rows(lines, each), 4 * HEADER_SEARCH_ROWS)), columns)
    )
    return list(islice(_rows(lines, separator), limits.TABLE_ROWS + HEADER_SEARCH_ROWS + 1))


def _score(rows: list[Row], columns: Columns) -> tuple[int, bool, float]:
    """How well a separator reads the file: known names in the header, then rows of one width."""
    if not rows:
        return 0, False, 0
    header, *body = rows[find_header(rows, columns) :]
    widths = Counter(len(row.cells) for row in body if not row.problem)
    regular = widths[len(header.cells)] / len(body) if body else 1
    return len(recognise(header.cells, columns)), len(header.cells) > 1 and regular > 0.6, regular


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    """After a stray quotation mark, reading starts again on the next line, so that it swallows no other row."""
    number = start = 0
    while start < len(lines):
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        read = 0
        try:
            for cells in reader:
                number, read = number + 1, reader.line_num
                if any(map(str.strip, cells)):
                    yield Row(number, cells)
            return
        except csv.Error:
            number, start = number + 1, start + read + 1
            cells = lines[start - 1].rstrip("\r\n").split(separator)
            yield Row(number, cells, _("A quotation mark is out of place, or is never closed."))

"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from django.utils.translation import gettext as _

from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.tables import annotations
from petitions.tables.headers import recognise
from petitions.tables.table import LIST_SEPARATOR, Columns, Integer, Row, Table

_OPENING_COMMENT = re.compile(r"\A\s*?//.*")
_Entry = tuple[int, Any]

_decode = json.JSONDecoder(
    parse_int=Integer, parse_float=str, parse_constant=lambda name: None, strict=False
).decode


def read_json(text: str, columns: Columns) -> Table:
    header: list[str] = []

    @lru_cache(maxsize=limits.TABLE_COLUMNS)
    def column_of(key: str) -> int:
        known = [title.casefold() for title in header]
        if key.strip().casefold() in known:
            return known.index(key.strip().casefold())
        header.append(key.strip())
        return len(header) - 1

    rows: list[Row] = []
    for number, entry in annotations.flatten_tasks(_entries(text, columns), columns):
        if not isinstance(entry, dict):
            rows.append(Row(number, [_text(entry)], _("This is not a valid JSON object.")))
            continue
        cells = {}
        for key, value in entry.items():
            cells[column_of(key)] = value if type(value) is str else _text(value)
            limits.require_table_size(len(rows) + 1, len(header))
        rows.append(Row(number, [cells.get(column, "") for column in range(len(header))]))
    return Table(header, rows, exact=True)


def _entries(text: str, columns: Columns) -> Iterable[_Entry]:
    text = _OPENING_COMMENT.sub("", text)
    try:
        document = _decode(text)
    except (ValueError, RecursionError) as error:
        first_line = text.lstrip().partition("\n")[0].partition("\r")[0].strip()
        if first_line.startswith("[") or first_line == "{":
            message = _("The file is not valid JSON: there is a mistake on line %(line)s, column %(column)s.")
            place = {"line": getattr(error, "lineno", 1), "column": getattr(error, "colno", 1)}
            raise Refusal(message % place) from error
        return _lines(text)
    return enumerate(document if isinstance(document, list) else _unwrap(document, columns), start=1)


def _unwrap(document: Any, columns: Columns) -> list[Any]:
    """Either a list under one key, as in {"results": [...]}, or a single row."""
    lists = [key for key, value in document.items() if annotations.objects_in(value)]
    if len(lists) != 1:
        return [document]
    first = annotations.objects_in(document[lists[0]])[0]
    inner = len(recognise(list(first["data"] if annotations.is_task(first) else first), columns))
    outer = len(recognise([key for key in document if key not in lists], columns))
    return document[lists[0]] if inner > outer or not outer else [document]


def _lines(text: str) -> Iterator[_Entry]:
    # Not splitlines(): a JSON string may hold U+2028 and its like unescaped.
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), start=1):
        if entry := line.strip().lstrip("\ufeff"):
            with suppress(ValueError, RecursionError):
                entry = _decode(entry.removesuffix(","))
            yield number, entry


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return LIST_SEPARATOR.join(dict.fromkeys(value))
    return "" if value is None else json.dumps(value, ensure_ascii=False)

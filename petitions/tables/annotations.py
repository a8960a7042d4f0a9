"""The exports of Label Studio and doccano, which repeat a text for each person who labelled it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from django.utils.translation import gettext as _

from petitions.ml.text import fold
from petitions.tables.headers import recognise
from petitions.tables.table import LIST_SEPARATOR, PATH_SEPARATOR, Columns, Integer, Row, Table

# Label Studio's own columns. The task's id and the annotation's dates say nothing about the petition.
_METADATA = ("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement")
TASK_ID = "Label Studio: id"


def is_task(entry: Any) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("data"), dict) and "text" not in entry


def objects_in(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def flatten_tasks(entries: Iterable[tuple[int, Any]], columns: Columns) -> Iterator[tuple[int, Any]]:
    """Turn each task of Label Studio's JSON into an entry for each annotation. Predictions are never labels."""
    tasks = []
    for number, entry in entries:
        if is_task(entry):
            tasks.append((number, entry["data"], _answers(entry)))
        else:
            yield number, entry
    questions = list(dict.fromkeys(name for *_, annotations in tasks for each in annotations for name in each))
    known = {questions[position]: field for field, position in recognise(questions, columns).items()}
    if len(questions) == 1 and not known:  # whatever the project calls its one question
        known = {questions[0]: "area"}
    for number, data, annotations in tasks:
        for answers in annotations or [{}]:
            labels = {known.get(name, name): chosen for name, chosen in answers.items()}
            yield number, data | labels | {TASK_ID: Integer(number)}


def _answers(task: dict[str, Any]) -> list[dict[str, list[str]]]:
    """Each annotation's choices, by question. Ground truth overrules the others."""
    kept = [each for each in objects_in(task.get("annotations")) if not each.get("was_cancelled")]
    annotations = [
        {
            str(result.get("from_name")): labels
            for result in objects_in(annotation.get("result"))
            if (labels := _labels(result.get("value")))
        }
        for annotation in [each for each in kept if each.get("ground_truth")] or kept
    ]
    return list(filter(None, annotations))


def _labels(value: Any) -> list[str]:
    chosen = value.get("choices") or value.get("taxonomy") if isinstance(value, dict) else None
    paths = (each if isinstance(each, list) else [each] for each in chosen) if isinstance(chosen, list) else ()
    return [PATH_SEPARATOR.join(map(str, path)) for path in paths]


def merge_label_studio(table: Table, columns: Columns) -> None:
    """Leave one row for each task, if the table is Label Studio's in any of its formats."""
    names = [title.lower().replace(" ", "_") for title in table.header]
    if {"id", "annotation_id", "annotator"} <= set(names):  # CSV or JSON-MIN
        titles = zip(table.header, names, strict=True)
        table.header = [f"Label Studio: {name}" if name in _METADATA else title for title, name in titles]
        table.exact = True
        for row in table.rows:
            row.cells = list(map(_unpack, row.cells))
    if TASK_ID in table.header:
        _merge(table, table.header.index(TASK_ID), columns)


def merge_doccano(table: Table, columns: Columns) -> None:
    if "id" in table.header:
        _merge(table, table.header.index("id"), columns)


def _unpack(cell: str) -> str:
    """A taxonomy, or several choices, come as JSON inside the cell."""
    if cell.startswith(('{"choices"', '[{"taxonomy"')):
        with suppress(ValueError, RecursionError):
            value = json.loads(cell)
            return LIST_SEPARATOR.join(label for each in objects_in(value) or [value] for label in _labels(each))
    return cell


def _merge(table: Table, id_column: int, columns: Columns) -> None:
    mapping = recognise(table.header, columns)
    area, key_columns = mapping.get("area"), (id_column, mapping.get("text", id_column))
    groups: dict[Any, list[Row]] = {}
    for position, row in enumerate(table.rows):
        key = [row.cells[n] for n in key_columns if n < len(row.cells)]
        groups.setdefault(tuple(key) if key and key[0] and not row.problem else position, []).append(row)
    table.rows, disputed = [rows[0] for rows in groups.values()], 0
    for first, *others in groups.values():
        if not others:
            continue
        by_column = zip_longest(*(row.cells for row in (first, *others)), fillvalue="")
        first.cells = []
        for n, column in enumerate(by_column):
            cells = list(dict.fromkeys(filter(None, column)))
            if n == area and len({frozenset(fold(cell).split(LIST_SEPARATOR)) for cell in cells}) > 1:
                cells, disputed = [], disputed + 1
            first.cells.append(cells[0] if len(cells) == 1 else LIST_SEPARATOR.join(cells))
    if disputed:
        table.notes.append(
            _("Rows left with no area because annotators disagree: %(count)s.") % {"count": disputed}
        )

"""What an import would do, worked out without storing anything."""

from dataclasses import dataclass, field
from typing import Any

from petitions.imports.models import Import
from petitions.imports.rows import BadRow, RowReader, storable
from petitions.office.models import Area
from petitions.tables import Table

SHOWN = 5


@dataclass
class Preview:
    rows: list[dict[str, Any]] = field(default_factory=list)  # the first, as they would be stored
    problems: list[tuple[str, str]] = field(default_factory=list)  # the first, with their places
    good: int = 0
    bad: int = 0
    notes: list[str] = field(default_factory=list)


def preview(batch: Import, table: Table, new_areas: list[str]) -> Preview:
    found, reader = Preview(), RowReader(table, batch, new_areas)
    names = dict(Area.objects.values_list("code", "name"))
    for row in table.rows:
        try:
            fields = reader.read(row)
        except BadRow as problem:
            found.bad += 1
            if found.bad <= SHOWN:
                found.problems.append((row.place, str(problem)))
        else:
            found.good += 1
            if found.good <= SHOWN:
                code = fields.get("imported_area_id") or ""
                found.rows.append(fields | {"place": row.place, "area_name": names.get(code, code)})
    found.notes = [*map(storable, table.notes), *reader.notes()]
    return found

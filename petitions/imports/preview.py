"""What an import would do with a file's first rows, worked out without storing anything."""

from dataclasses import dataclass, field, replace
from typing import Any

from petitions.imports.duplicates import Duplicates, candidates
from petitions.imports.models import Import
from petitions.imports.rows import RowReader, storable
from petitions.imports.summary import Summary
from petitions.lib import bulk
from petitions.office.models import Area
from petitions.records.models import Petition

SHOWN = 5


@dataclass
class Preview:
    checked: int
    rows: list[dict[str, Any]] = field(default_factory=list)  # the first, as they would be stored
    problems: list[tuple[str, str]] = field(default_factory=list)  # the first, with their places
    ready: int = 0
    repeated: int = 0
    rejected: int = 0
    unplaced: int = 0  # of those ready: live ones that would be routed by the unit's comarca
    notes: list[str] = field(default_factory=list)


def preview(batch: Import, summary: Summary, new_areas: list[str]) -> Preview:
    table = replace(summary.table, mapping=batch.mapping)
    result, reader, duplicates = Preview(len(table.rows)), RowReader(table, batch, new_areas), Duplicates()
    rows = list(candidates(batch, table, reader, summary.total))
    duplicates.look_up(rows)
    names, blank = dict(Area.objects.values_list("code", "name")), vars(Petition())
    for each in rows:
        earlier, problem = duplicates.find(each)
        if problem:
            result.rejected += 1
            result.problems += [(storable(each.row.place), problem)] if result.rejected <= SHOWN else []
        elif earlier:
            result.repeated += 1
        else:
            result.ready += 1
            result.unplaced += batch.live and not (each.fields.get("municipality") or each.fields.get("comarca"))
            duplicates.add(bulk.instance(Petition, blank | each.fields))
            if result.ready <= SHOWN:
                code = each.fields.get("imported_area_id") or ""
                result.rows.append(each.fields | {"place": each.row.place, "area_name": names.get(code, code)})
    result.notes = [*map(storable, table.notes), *reader.notes()]
    return result

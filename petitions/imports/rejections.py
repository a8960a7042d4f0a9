"""The file of rejected rows, which people correct and send back."""

from collections.abc import Iterator

from petitions.imports.models import OPTIONS, Import
from petitions.tables import Table
from petitions.tables.writing import write_csv

PLACE, PROBLEM, IMPORT = OWN_COLUMNS = ("Linha (Triagem)", "Problema (Triagem)", "Importação (Triagem)")


def rejected_rows(batch: Import) -> Iterator[bytes]:
    kept = [position for position, title in enumerate(batch.header) if title not in OWN_COLUMNS]
    rows = batch.rejected_rows.values_list("place", "problem", "cells").iterator()
    return write_csv(
        [*OWN_COLUMNS, *(batch.header[position] for position in kept)],
        ([place, problem, batch.pk, *(cells[position] for position in kept)] for place, problem, cells in rows),
    )


def inherit_choices(batch: Import, table: Table) -> None:
    """If the table is another import's rejected rows, start from the choices that were made for them."""
    cell = table.rows[0].cells[table.header.index(IMPORT)] if IMPORT in table.header else ""
    earlier = Import.objects.filter(pk=cell[:18]).first() if cell.isascii() and cell.isdigit() else None
    moved = earlier.columns_in(table.header) if earlier else {}
    if earlier and earlier.mapping.get("text") in moved:
        batch.corrects = earlier
        batch.mapping = {name: moved[column] for name, column in earlier.mapping.items() if column in moved}
        batch.ignored = [moved[column] for column in earlier.ignored if column in moved]
        for name in OPTIONS:
            setattr(batch, name, getattr(earlier, name))


def occurrences(batch: Import, table: Table) -> dict[int, int]:
    """By row number, which of several equal rows each was in the file that it was rejected from."""
    if batch.corrects is None or PLACE not in table.header:
        return {}
    by_place = dict(batch.corrects.rejected_rows.values_list("place", "occurrence"))
    column = table.header.index(PLACE)
    return {row.number: by_place.get(row.cells[column], 0) for row in table.rows}

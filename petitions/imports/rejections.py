from collections.abc import Iterator

from petitions.imports.models import Import
from petitions.tables.escaping import MARK
from petitions.tables.writing import write_csv


def rejected_rows(batch: Import) -> Iterator[bytes]:
    """The rows that were left out and why, as a CSV file that can be corrected and imported."""
    own = [f"{MARK}row", f"{MARK}problem"]
    kept = [position for position, title in enumerate(batch.header) if title not in own]
    rows = batch.rejected_rows.values_list("place", "problem", "cells").iterator()
    return write_csv(
        [*own, *(batch.header[position] for position in kept)],
        ([place, problem, *(cells[position] for position in kept)] for place, problem, cells in rows),
    )

"""Attribute tables for MFMI: a row per label, a column per yes-or-no question about its texts."""

import csv
import io
from pathlib import Path

from classifier.data import Attributes
from classifier.errors import ClassifierError
from classifier.files import read_text

ANSWERS = {"yes": True, "no": False, "": None}


def read_attributes(path: Path) -> Attributes:
    """Read a CSV file whose first column is the label. An empty cell means "does not apply"."""
    rows = [row for row in csv.reader(io.StringIO(read_text(path))) if any(row)]
    if len(rows) < 2 or len(rows[0]) < 2:
        raise ClassifierError(f"{path}: expected comma-separated columns (label, attributes) and a row a label.")
    names = [name.strip() for name in rows[0][1:]]
    table: Attributes = {}
    for label, *cells in rows[1:]:
        answers = [cell.strip().lower() for cell in cells]
        if len(answers) != len(names) or not set(answers) <= ANSWERS.keys():
            raise ClassifierError(f"{path}: the row of {label!r} needs {len(names)} cells of yes, no or nothing.")
        table[label.strip()] = {name: ANSWERS[answer] for name, answer in zip(names, answers, strict=True)}
    return table

"""Making files for the readers, and looking at what they read."""

import io
import zipfile

from petitions.imports.columns import COLUMNS
from petitions.tables import read_table


def delimited(rows, separator=";", end="\r\n"):
    def cell(text):
        return '"{}"'.format(text.replace('"', '""')) if set(text) & {separator[0], '"', "\n"} else text

    return "".join(separator.join(map(cell, row)) + end for row in rows)


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return file.getvalue()


def read(content):
    return read_table(io.BytesIO(content if isinstance(content, bytes) else content.encode()), COLUMNS, ["text"])


def column(table, name):
    return [table.values(row)[name] for row in table.rows if not row.problem]


def cells(table):
    return [row.cells for row in table.rows]


def task(text, *annotations):
    """As Label Studio exports it."""
    results = ([{"from_name": name, "value": value} for name, value in each.items()] for each in annotations)
    return {"id": 1, "data": {"text": text}, "annotations": [{"result": result} for result in results]}

"""Reading files: the JSON Lines that the command line takes, and any file's hash."""

import hashlib
import json
from pathlib import Path
from typing import Any

from classifier.data import MAX_CHARACTERS, Example
from classifier.errors import ClassifierError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ClassifierError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error
    except OSError as error:
        raise ClassifierError(f"Cannot read {path}: {error.strerror}.") from error


def read_rows(path: Path) -> dict[int, dict[str, Any]]:
    """The rows by line number. Each has a `text`, in which null counts as empty."""
    rows = {}
    # Not splitlines(): JSON strings may hold U+2028 and other separators unescaped.
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise ClassifierError(f"{path}, line {number}: expected one JSON object a line ({error}).") from error
        if not isinstance(row, dict) or not isinstance(row.get("text", 0), str | None):
            raise ClassifierError(f'{path}, line {number}: expected an object whose "text" is a string.')
        row["text"] = row["text"] or ""
        if len(row["text"]) > MAX_CHARACTERS:
            raise ClassifierError(f"{path}, line {number}: the text is over {MAX_CHARACTERS:,} characters long.")
        rows[number] = row
    return rows


def read_examples(path: Path) -> tuple[list[Example], list[str]]:
    """The labelled rows, and the texts of those whose label is null or empty."""
    examples, unlabelled = [], []
    for number, row in read_rows(path).items():
        label, weight = row.get("label"), row.get("weight", 1.0)
        if not isinstance(label, str | int | None) or not isinstance(weight, int | float):
            raise ClassifierError(f'{path}, line {number}: "label" must be one name, and "weight" a number.')
        if label is None or not str(label).strip():
            unlabelled.append(row["text"])
        else:
            examples.append(Example(row["text"], str(label).strip(), weight))
    if not examples:
        raise ClassifierError(f'{path} has no row with a "label".')
    return examples, unlabelled


def sha256(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()

"""What the risk model learns from. Every text and label here is model-written.

A text is *urgent* when someone's life or body is in danger now, and *sensitive* when it tells of violence
within a family or of harm to a child. Each file holds one text a line, and its name gives the labels.
"""

import json
from pathlib import Path
from typing import NamedTuple

from classifier import starter


class Case(NamedTuple):
    text: str
    urgent: bool
    sensitive: bool


def cases() -> list[Case]:
    """The cases in this folder, and the starter petitions, which carry the same two labels."""
    own = [
        Case(text, "urgent" in path.stem, "sensitive" in path.stem)
        for path in sorted(Path(__file__).parent.glob("*.txt"))
        for text in path.read_text(encoding="utf-8").splitlines()
    ]
    rows = [
        json.loads(line)
        for path in sorted((starter.FOLDER / "examples").glob("*.jsonl"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    return own + [Case(row["text"], row["urgent"], row["sensitive"]) for row in rows]

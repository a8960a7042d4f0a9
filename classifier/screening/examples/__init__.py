"""What the risk model learns from. Every text and label here is model-written.

A text is *urgent* when someone's life or body is in danger now, and *sensitive* when it tells of violence
within a family or of harm to a child. Each file holds one text a line, and its name gives the labels.
*Surroundings* are neither: they are the laws, notices, letterheads, chatter and old stories around a case.
"""

import json
import random
from pathlib import Path
from typing import NamedTuple

from classifier import starter

FOLDER = Path(__file__).parent
# Some starter petitions carry no flags. They are taken as ordinary, unless copied here or of these areas:
GRAVE_AREAS = {"CHI", "CRI", "DOM", "ELD", "HEA"}
FILLINGS = 12  # of each frame


class Case(NamedTuple):
    text: str
    urgent: bool
    sensitive: bool
    surroundings: bool = False


def cases() -> list[Case]:
    """The cases in this folder, and the starter petitions."""
    own = [
        Case(text, "urgent" in path.stem, "sensitive" in path.stem, path.stem == "surroundings")
        for path in sorted(FOLDER.glob("*.txt"))
        for text in path.read_text(encoding="utf-8").splitlines()
    ]
    rows = [
        json.loads(line)
        for path in sorted((starter.FOLDER / "examples").glob("*.jsonl"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    labelled = own + [Case(row["text"], row["urgent"], row["sensitive"]) for row in rows]
    known = {case.text for case in labelled}
    others = [
        Case(text, False, False)
        for folder in ("harder", "long")
        for path in sorted((starter.FOLDER / folder).glob("*.txt"))
        for text in path.read_text(encoding="utf-8").splitlines()
        if path.stem not in GRAVE_AREAS and text not in known
    ]
    return labelled + others


def framed(name: str) -> list[str]:
    """The "general" or "particular" frames, filled with harms at random: no word alone makes a sentence a case."""
    frames, harms = ((FOLDER / "frames" / f"{each}.txt").read_text(encoding="utf-8") for each in (name, "harms"))
    draw, choices = random.Random(0), harms.splitlines()
    return [frame.format(*draw.sample(choices, 3)) for frame in frames.splitlines() for _ in range(FILLINGS)]

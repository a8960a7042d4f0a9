"""Putting a text into a layout, in the shapes in which documents arrive. For training and for benchmarks."""

import re
import textwrap
from collections.abc import Callable, Iterable
from itertools import accumulate
from pathlib import Path

from classifier.data import Spans

MARK = "\x01"  # around each text, while its document is reshaped
STYLES: dict[str, Callable[[str], str]] = {
    "wrapped": lambda document: "\n".join(textwrap.fill(line, 78) for line in document.split("\n")),
    "capitals": str.upper,
    "one-line": lambda document: " ".join(document.split()),
    "spoken": lambda document: " ".join(re.sub(r"[.,;:!?]", "", document.lower()).split()),
}


def read(path: Path) -> list[str]:
    """Each layout has {} where the text goes."""
    return path.read_text(encoding="utf-8").rstrip("\n").split("\n====\n")


def fill(layout: str, texts: Iterable[str], styles: Iterable[str] = ()) -> tuple[str, Spans]:
    """The document, and the texts' spans in it. A quotation is wrapped, and a chat has a message a sentence."""
    document, *pieces = layout.split("{}")
    for text, piece in zip(texts, pieces, strict=True):
        prefix = document.rpartition("\n")[2]
        if prefix.startswith(">"):
            text = f"\n{prefix}".join(textwrap.wrap(text, 66))
        elif re.match(r"\[?\d\d/\d\d", prefix):
            text = f"{MARK}\n{prefix}{MARK}".join(re.split(r"(?<=[.!?])\s+", text))
        document += MARK + text + MARK + piece
    for style in styles:
        document = STYLES[style](document)
    parts = document.split(MARK)
    edges = list(accumulate(map(len, parts[:-1])))
    return "".join(parts), tuple(zip(edges[::2], edges[1::2], strict=True))

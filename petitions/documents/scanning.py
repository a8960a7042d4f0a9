"""Sharing out a file's pictures and scanned pages among turns, so that a long scan keeps no other file waiting."""

import math
import re
import time
from collections.abc import Callable
from itertools import pairwise

from PIL import Image

from petitions.lib import limits

MIN_SIDE = 24  # pixels. Less is a spacer or a bullet.
_WRAPPED = re.compile(r"(?<=.{40}[\w,])\n(?=[a-zà-ú])")  # a long line whose sentence goes on in the next


class Scanner:
    """Every turn walks the whole file and offers the same scans, of which this reads the next few."""

    def __init__(self, start: int = 0, seconds: float = math.inf) -> None:
        self.offered = 0
        self.done = self._start = start
        self.texts: list[str] = []
        self._deadline = time.monotonic() + seconds

    def read(self, render: Callable[[], Image.Image], known: str = "") -> str | None:
        """The scan's lines that `known` lacks, or None if this is not its turn."""
        index, self.offered = self.offered, self.offered + 1
        is_late = index > self._start and time.monotonic() > self._deadline
        if index != self.done or index >= limits.DOCUMENT_SCANS or is_late:
            return None
        self.done += 1
        if min((picture := render()).size) < MIN_SIDE:
            return ""
        from petitions.documents import ocr  # half a second and 100 MB, which a typed document does not need

        if text := _WRAPPED.sub(" ", _new_lines(ocr.read(picture), known)):
            self.texts.append(text)
        return text


def _new_lines(text: str, known: str) -> str:
    """The lines that are mostly missing from `known`. Compared by pairs of words, as the same words recur."""
    words = _words(known)
    seen = {(word,) for word in words} | set(pairwise(words))
    lines: list[tuple[str, list[tuple[str, ...]]]] = [
        (line, list(pairwise(own := _words(line))) or [tuple(own)]) for line in text.splitlines()
    ]
    return "\n".join(line for line, pairs in lines if 2 * sum(pair in seen for pair in pairs) < len(pairs))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())

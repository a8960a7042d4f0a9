"""Any number of texts, made from real citizens' proposals."""

import json
import random
from collections.abc import Iterator
from pathlib import Path


def texts(corpora: Path, count: int, seed: int = 0) -> Iterator[tuple[str, str]]:
    """Texts and their labels. Each joins halves of two proposals that have the same label."""
    by_label: dict[str, list[list[str]]] = {}
    for name in ("train", "test"):
        with (corpora / "participativo" / f"{name}.jsonl").open(encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                by_label.setdefault(row["label"], []).append(row["text"].split(" "))
    rows = [(words, label) for label, group in by_label.items() for words in group]
    draw = random.Random(seed)
    for _ in range(count):
        first, label = draw.choice(rows)
        second = draw.choice(by_label[label])
        yield " ".join(first[: len(first) // 2 + 1] + second[len(second) // 2 :]), label

"""A comparison's results as Markdown tables and as a picture."""

import warnings
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from classifier.comparison.experiments import Result
from classifier.errors import ClassifierError

PERCENTAGES = {
    "accuracy": "Acc.",
    "macro_precision": "MP",
    "macro_recall": "MR",
    "macro_f1": "MF1",
    "top5": "Top-5",
    "low": "F1 ≤10",
    "medium": "F1 11–100",
    "high": "F1 >100",
}
SECONDS = {"epoch_seconds": "s/epoch", "seconds": "s"}
MOST_DRAWN = 40


def tables(results: Sequence[Result]) -> str:
    sections = []
    for title, group in groupby(results, key=lambda result: result.experiment.table):
        rows = [["Model", *PERCENTAGES.values(), *SECONDS.values()], *map(_row, group)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        lines = ("| " + " | ".join(map(str.ljust, row, widths, strict=True)) + " |" for row in rows)
        sections.append(f"## {title}\n\n" + "\n".join(lines))
    failures = dict.fromkeys(f"Not run: {result.failure}" for result in results if result.failure)
    legend = "MP, MR, MF1: macro precision, recall and F1. F1 ≤10: macro F1 of labels with that many examples."
    return "\n\n".join([*sections, legend, *failures])


def _row(result: Result) -> list[str]:
    cells = [(result.metrics.get(key), 100 if key in PERCENTAGES else 1) for key in PERCENTAGES | SECONDS]
    return [result.experiment.name, *("-" if value is None else f"{value * scale:.1f}" for value, scale in cells)]


def draw_confusion(results: Sequence[Result], path: Path) -> None:
    """The most accurate model's matrix, for the commonest labels. Each row shows where its texts went."""
    best = max(results, key=lambda result: result.metrics.get("accuracy", -1))
    confusion = best.metrics["confusion"]
    counts = np.array(confusion["counts"])
    drawn = np.argsort(-counts.sum(axis=1), kind="stable")[:MOST_DRAWN]
    shares = (counts / counts.sum(axis=1, keepdims=True).clip(min=1))[np.ix_(drawn, drawn)]
    # Numbered, so that the picture can be read even where its font lacks the labels' script.
    names = [f"{confusion['labels'][row][:28]} ({place})" for place, row in enumerate(drawn, start=1)]
    figure = Figure(figsize=(6 + len(drawn) / 5, 4 + len(drawn) / 5), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(shares, cmap="Blues", vmin=0, vmax=1), label="Share of the true label's texts")
    axes.set_yticks(range(len(drawn)), names, fontsize=8, parse_math=False)
    axes.set_xticks(range(len(drawn)), [str(place + 1) for place in range(len(drawn))], fontsize=8)
    axes.set(title=best.experiment.name, xlabel="Predicted", ylabel="True, commonest first")
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # one for each missing glyph
            figure.savefig(path, dpi=130)
    except (OSError, ValueError) as error:
        raise ClassifierError(f"Cannot draw {path}: {error}") from error

"""One function a command."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress as Bar

from classifier import encoder, starter, storage
from classifier.assessment import assess
from classifier.attributes import read_attributes
from classifier.data import BLEND, STUDENTS, Attributes, Example
from classifier.encoder.runtime import Encoder
from classifier.errors import ClassifierError
from classifier.files import read_examples, read_rows, read_text
from classifier.model import BATCH, Classifier
from classifier.progress import Progress
from classifier.recipe import Recipe


def train(arguments: Namespace) -> None:
    from classifier import training

    storage.earlier_files(arguments.out)  # refuses a bad folder now, not after the training
    options = dict(arguments.set) | ({"features": arguments.features} if arguments.features else {})
    examples, settings = _training_input(arguments, [arguments.model], options)
    with _progress_bar() as progress:
        model = training.train(examples, model=arguments.model, progress=progress, **settings)
    model.save(arguments.out)
    _print({"model": str(arguments.out), "labels": len(model.labels), "members": model.weights})


def predict(arguments: Namespace) -> None:
    rows = list(read_rows(arguments.file).items())
    model = Classifier.load(arguments.folder)
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        predictions = model.predict([row["text"] for _, row in batch], arguments.explain, arguments.member)
        for (line, row), prediction in zip(batch, predictions, strict=True):
            _print({"id": row.get("id", line), **prediction.to_json()})


def evaluate(arguments: Namespace) -> None:
    examples, unlabelled = read_examples(arguments.file)
    _print(assess(Classifier.load(arguments.folder), examples, unlabelled, arguments.member))


def compare(arguments: Namespace) -> None:
    from classifier.comparison import experiments, report

    chosen = experiments.choose(arguments.models)
    test, _ = read_examples(arguments.test)
    if not arguments.picture.parent.is_dir():
        raise ClassifierError(f"There is no folder {arguments.picture.parent} for the picture.")
    examples, settings = _training_input(arguments, [experiment.model for experiment in chosen], {})
    with _progress_bar() as progress:
        results = experiments.run(chosen, examples, test, progress=progress, **settings)
    print(report.tables(results), flush=True)
    report.draw_confusion(results, arguments.picture)
    print(f"The best model's confusion matrix is in {arguments.picture}.", file=sys.stderr)


def _training_input(
    arguments: Namespace, models: list[str], options: dict[str, Any]
) -> tuple[list[Example], dict[str, Any]]:
    examples, unlabelled = read_examples(arguments.file)
    if arguments.unlabelled:
        unlabelled += read_text(arguments.unlabelled).splitlines()
    labels = {example.label for example in examples}
    distilled = STUDENTS if arguments.command == "train" and arguments.preset != "paper" else ()
    needs_encoder = not {BLEND, "encoder", "likeness", *distilled}.isdisjoint(models)
    return examples, {
        "language": arguments.language,
        "unlabelled": unlabelled,
        "descriptions": {label: text for label, text in starter.descriptions().items() if label in labels},
        "attributes": _attributes(arguments.attributes, labels),
        "encoder": _encoder(arguments.encoder) if needs_encoder else None,
        "seed": arguments.seed,
        "recipe": Recipe(arguments.preset, arguments.vectors, arguments.sampling, arguments.search, options),
    }


def _attributes(name: str | None, labels: set[str]) -> Attributes:
    """Unless one is named, the areas' table, as in the app. It does nothing for other labels."""
    if name is None:
        return starter.attributes()
    table = starter.attributes(name) if name in starter.ATTRIBUTE_TABLES else read_attributes(Path(name))
    if not labels & table.keys():
        raise ClassifierError(f"The attribute table {name} has no row for any of the labels.")
    return table


def _encoder(name: str | None) -> Encoder | None:
    try:
        return encoder.fetch(name)
    except ClassifierError as error:
        if name:
            raise
        print(f"Warning: training without the encoder, which costs accuracy. {error}", file=sys.stderr)
        return None


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=1)

        def show(stage: str, fraction: float) -> None:
            # A log file gets no moving bar, so it gets a line for each stage.
            if not bar.console.is_terminal and stage != bar.tasks[task].description:
                print(f"{fraction:4.0%} {stage}", file=sys.stderr)
            bar.update(task, description=stage, completed=fraction)

        yield show


def _print(result: dict[str, Any]) -> None:
    print(json.dumps(result))

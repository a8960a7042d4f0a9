"""A tiny saved model for every `--model`, with what it predicted when it was stored."""

import io
import json
import tarfile
from contextlib import redirect_stdout

from classifier.cli import main
from tests.classifier import samples

NETWORK = ["--set=epochs=3"]
MFMI = ["--set=channels=8", "--set=fine_channels=4"]
VARIANTS = {
    "blend": ["--set=hidden=8", *MFMI, *NETWORK],
    "linear": [],
    "encoder": [],
    "likeness": [],
    "logistic": [],
    "svm": ["--features=vectors"],
    "rbf": [],
    "forest": ["--set=trees=5"],
    "boosting": ["--set=rounds=5"],
    "cnn": ["--set=channels=8", *NETWORK],
    "lstm": ["--set=hidden=8", *NETWORK],
    "gru": ["--set=hidden=8", *NETWORK],
    "mfmi": [*MFMI, *NETWORK],
}
TEXTS = [
    "Falta remédio no hospital desde ontem.",
    "A ESCOLA está sem professor, e ninguém resolve.",
    "Esgoto e peixes mortos perto da creche 😟",
    "Bom dia",
]


def classifier(*arguments):
    with redirect_stdout(io.StringIO()) as output:
        main([str(argument) for argument in arguments])
    return [json.loads(line) for line in output.getvalue().splitlines()]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def predict(model, scratch):
    texts = write_lines(scratch / "texts.jsonl", [{"text": text} for text in TEXTS])
    return classifier("predict", model, texts, "--explain")


def store_models(target, scratch):
    examples = write_lines(
        scratch / "train.jsonl", [{"text": e.text, "label": e.label} for e in samples.examples()]
    )
    (checkpoint := scratch / "checkpoint").mkdir()
    samples.tiny_bert(checkpoint)
    predictions = {}
    with tarfile.open(target / "models.tar.xz", "w:xz") as archive:
        for name, options in VARIANTS.items():
            model = scratch / name
            classifier("train", examples, "--out", model, "--model", name, "--encoder", checkpoint, *options)
            archive.add(model, name)
            predictions[name] = predict(model, scratch)
    (target / "predictions.json").write_text(json.dumps(predictions) + "\n")

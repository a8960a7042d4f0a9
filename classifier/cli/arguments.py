"""What each command takes."""

import json
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from classifier.data import BLEND, LANGUAGES
from classifier.recipe import FEATURES, PRESETS, SAMPLINGS

EXAMPLES = 'JSON Lines with "text" and "label"'


def parser() -> ArgumentParser:
    main = ArgumentParser(prog="classifier", description="Train, run and measure text classifiers.")
    commands = main.add_subparsers(dest="command", required=True)

    train = commands.add_parser("train", help="train a model and save it")
    train.add_argument("file", type=Path, help=EXAMPLES)
    train.add_argument("--out", type=Path, required=True, metavar="DIR")
    train.add_argument(
        "--model",
        default=BLEND,
        help="blend (what the app serves), lstm, mfmi, linear, encoder, likeness, logistic, svm, rbf, forest, "
        "boosting, cnn or gru",
    )
    train.add_argument("--features", choices=FEATURES, help="for logistic, svm, rbf, forest and boosting")
    train.add_argument("--set", type=_setting, action="append", default=[], metavar="NAME=VALUE", help="a setting")
    _add_training_options(train)

    predict = commands.add_parser("predict", help="print five suggestions for each row")
    evaluate = commands.add_parser("evaluate", help="print a model's metrics as JSON")
    for command in (predict, evaluate):
        command.add_argument("folder", type=Path, metavar="DIR")
        command.add_argument("file", type=Path, help='JSON Lines with "text"' if command is predict else EXAMPLES)
        command.add_argument("--member", help="one member of the blend alone, such as lstm, or no-networks")
    predict.add_argument("--explain", action="store_true", help="add each suggestion's keywords")

    compare = commands.add_parser("compare", help="print the papers' tables for a data set")
    compare.add_argument("file", type=Path, metavar="TRAIN", help=EXAMPLES)
    compare.add_argument("test", type=Path, metavar="TEST")
    compare.add_argument("--models", nargs="+", metavar="NAME", help="only these methods, by their --model names")
    compare.add_argument(
        "--picture",
        type=Path,
        default=Path("confusion.png"),
        help="where to draw the best model's confusion matrix",
    )
    _add_training_options(compare)
    return main


def _add_training_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--language", choices=LANGUAGES, default="pt")
    add("--seed", type=_natural, default=0)
    add("--preset", choices=PRESETS, default="default", help="paper: the published settings")
    add("--vectors", default="skipgram", help="skipgram, cbow, or a file of vectors in word2vec format")
    add("--unlabelled", type=Path, metavar="FILE", help="more text to learn from, one a line")
    add("--attributes", metavar="TABLE", help="MFMI's attributes: areas, cail or a CSV file")
    add("--sampling", choices=SAMPLINGS, default="none", help="balance the labels at random")
    add("--search", type=_natural, default=0, metavar="N", help="try N random settings by cross-validation")
    add("--encoder", metavar="NAME", help="a model name, a folder or none (default: TRIAGEM_ENCODER)")


def _natural(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**31 - 1}")
    return int(text)


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value

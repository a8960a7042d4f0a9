"""Loading and training models. Importing this is light: torch loads only when a function needs it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from classifier import encoder, starter
from classifier.data import BLEND, NO_NETWORKS, Example, Prediction
from classifier.errors import ClassifierError
from classifier.files import sha256
from classifier.progress import Step, part

if TYPE_CHECKING:
    from classifier import model
    from classifier.encoder import runtime

__all__ = [
    "BLEND",
    "NO_NETWORKS",
    "ClassifierError",
    "Example",
    "Prediction",
    "Step",
    "encoder",
    "part",
    "sha256",
    "starter",
]

type Classifier = model.Classifier
type Encoder = runtime.Encoder


def load_classifier(folder: Path) -> Classifier:
    from classifier import model

    return model.Classifier.load(folder)


def train_classifier(examples: Sequence[Example], **options: Any) -> Classifier:
    from classifier import training

    return training.train(examples, **options)

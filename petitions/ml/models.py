"""Loading and training models. Importing this is light: torch loads only when a function needs it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from classifier import encoder, starter
from classifier.data import BLEND, SUGGESTIONS, Example, Prediction
from classifier.errors import ClassifierError
from classifier.files import sha256
from classifier.progress import Step, part, silent
from classifier.screening.examples import cases

if TYPE_CHECKING:
    from classifier import model
    from classifier.encoder import runtime
    from classifier.screening import risk

__all__ = [
    "BLEND",
    "SUGGESTIONS",
    "ClassifierError",
    "Example",
    "Prediction",
    "Step",
    "encoder",
    "part",
    "sha256",
    "silent",
    "starter",
]

type Classifier = model.Classifier
type Encoder = runtime.Encoder
type RiskModel = risk.RiskModel


def load_classifier(folder: Path) -> Classifier:
    from classifier import model

    return model.Classifier.load(folder)


def train_classifier(examples: Sequence[Example], **options: Any) -> Classifier:
    from classifier import training

    return training.train(examples, **options)


def train_risk_model(pretrained: Encoder | None) -> RiskModel:
    from classifier.screening import risk

    return risk.RiskModel(cases(), pretrained)

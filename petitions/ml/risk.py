"""The risk model. Importing this is light: scikit-learn loads only when a function needs it."""

from typing import TYPE_CHECKING

from classifier.progress import Step
from classifier.screening.examples import cases
from petitions.ml.models import Encoder

if TYPE_CHECKING:
    from classifier.screening import risk

type RiskModel = risk.RiskModel


def train_risk_model(pretrained: Encoder | None, progress: Step) -> RiskModel:
    from classifier.screening import risk

    return risk.RiskModel(cases(), pretrained, progress)


def examples_are_encoded(pretrained: Encoder) -> bool:
    from classifier.screening import risk

    return risk.examples_are_encoded(pretrained)

"""The risk model, which is small enough for the web process too."""

from functools import cache

from classifier.screening.risk import RiskModel

risk_model = cache(RiskModel.load)

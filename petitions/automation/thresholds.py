"""From a target precision to the confidence above which a model has shown that it meets it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from petitions.learning import accuracy
from petitions.learning.models import Trial
from petitions.learning.models.reports import INDEPENDENT
from petitions.learning.statistics import Share
from petitions.records.models import Petition
from petitions.review.models import Undo
from petitions.suggestions.models import Serving

# The list is fixed beforehand and the risk is split over it, so choosing among them cannot flatter the bound.
THRESHOLDS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.98)
RISK = 0.05 / len(THRESHOLDS)
MOST_BLIND = 5000


@dataclass(frozen=True)
class Answer:
    """What the live model said of a petition that it had not learned from, and an independent label."""

    area: str | None  # none if the petition could not have been forwarded automatically
    confidence: float
    label: str


@dataclass(frozen=True)
class Derivation:
    """The lowest threshold that meets the target or, if none does, the one that comes closest."""

    threshold: float
    precision: Share
    lower_bound: float
    spared: float  # of all petitions
    is_met: bool


def evidence(serving: Serving) -> list[Answer]:
    if serving.version is None:
        return []
    said: dict[int, Answer] = {}
    if not serving.member:  # trials are of the blend
        trials = Trial.objects.filter(report=serving.version_id, origin__in=INDEPENDENT)
        for trial in trials.exclude(petition__in=Undo.objects.values("decision__petition")):
            area = None if trial.abstained else trial.answer
            said[trial.petition_id] = Answer(area, trial.confidence, trial.label)
    since_training = accuracy.blind_decisions().filter(created__gte=serving.version.created)
    for case in accuracy.blind_cases(since_training, MOST_BLIND):
        if (case.suggestion.version_id, case.suggestion.member) == (serving.version_id, serving.member):
            best = case.suggestion.best
            said[case.petition_id] = Answer(case.answer, best["probability"] if best else 0, case.area)
    petitions = Petition.objects.only("urgent", "secret").in_bulk(said)
    return [
        Answer(None, 0, answer.label) if petitions[pk].urgent or petitions[pk].secret else answer
        for pk, answer in said.items()
    ]


def derive(answers: Sequence[Answer], area: str, target: float) -> Derivation:
    own = [answer for answer in answers if answer.area == area]
    options = []
    for threshold in THRESHOLDS:
        precision = Share.of(answer.label == area for answer in own if answer.confidence >= threshold)
        bound = precision.at_least(risk=RISK)
        spared = precision.total / len(answers) if answers else 0
        options.append(Derivation(threshold, precision, bound, spared, is_met=bound >= target))
    closest = max(options, key=lambda option: option.lower_bound)
    return next((option for option in options if option.is_met), closest)


def fewest_cases(target: float) -> int:
    """How many cases it takes to show the target, if none of them is wrong."""
    return math.ceil(math.log(RISK) / math.log(target))

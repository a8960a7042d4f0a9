"""From a target precision to the confidence above which a model has shown that it meets it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from petitions.learning.evaluation import accuracy
from petitions.learning.models import INDEPENDENT, HeldOutPrediction
from petitions.ml.labels import Share
from petitions.records.models import Petition, Reason, Source
from petitions.review.models import Decision, Undo
from petitions.suggestions.models import Serving

# The list is fixed beforehand and alpha is split over it (Bonferroni), so that the bound holds for any choice.
THRESHOLDS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.98)
ALPHA = 0.05 / len(THRESHOLDS)
MAX_BLIND_CASES = 5000

# A test case whose import, or whose decision, has been undone.
_WITHDRAWN = Q(petition=None) | Q(petition__in=Undo.objects.values("decision__petition"))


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
    answers: dict[Any, Answer] = {}
    if not serving.member:  # predictions are of the blend
        for prediction in _held_out(serving).exclude(_WITHDRAWN):
            area = None if prediction.abstained else prediction.answer
            answers[prediction.petition_id] = Answer(area, prediction.confidence, prediction.label)
    since_training = accuracy.blind_decisions().filter(created__gte=serving.version.created)
    for case in accuracy.blind_cases(since_training, MAX_BLIND_CASES):
        if (case.suggestion.version_id, case.suggestion.member) == (serving.version_id, serving.member):
            best = case.suggestion.best
            answers[case.petition_id] = Answer(case.answer, best["probability"] if best else 0, case.area)
    petitions = Petition.objects.only("urgent", "secret").in_bulk(answers)
    return [
        Answer(None, 0, answer.label) if petitions[pk].urgent or petitions[pk].secret else answer
        for pk, answer in answers.items()
    ]


def count_withdrawn(serving: Serving, area: str) -> int:
    """How much of the area's evidence has been undone: a cheap way to tell that `evidence` has changed."""
    undone = Decision.objects.filter(source=Source.BLIND, area=area, undo__isnull=False)
    held_out = _held_out(serving).filter(answer=area)
    # Imported cases are secret until screened. They count as one, so the threshold is derived again at the end.
    awaits_screening = held_out.filter(petition__secret_reason=Reason.UNSCREENED).exists()
    return held_out.filter(_WITHDRAWN).count() + undone.count() + awaits_screening


def derive(answers: Sequence[Answer], area: str, target: float) -> Derivation:
    own = [answer for answer in answers if answer.area == area]
    options = []
    for threshold in THRESHOLDS:
        precision = Share.of(answer.label == area for answer in own if answer.confidence >= threshold)
        bound = precision.lower_bound(alpha=ALPHA)
        spared = precision.total / len(answers) if answers else 0
        options.append(Derivation(threshold, precision, bound, spared, is_met=bound >= target))
    closest = max(options, key=lambda option: option.lower_bound)
    return next((option for option in options if option.is_met), closest)


def fewest_cases(target: float) -> int:
    """How many cases it takes to show the target, if none of them is wrong."""
    return math.ceil(math.log(ALPHA) / math.log(target))


def _held_out(serving: Serving) -> QuerySet[HeldOutPrediction]:
    return HeldOutPrediction.objects.filter(report=serving.version_id, source__in=INDEPENDENT)

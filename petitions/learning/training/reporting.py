"""Testing a candidate beside the live model, and gathering what its page shows."""

import logging
from collections import Counter
from collections.abc import Sequence

from petitions.learning.evaluation import comparison
from petitions.learning.evaluation.summaries import headline
from petitions.learning.labels import Label
from petitions.learning.models import HeldOutPrediction, Report
from petitions.learning.training.holdout import LiveModelData, Split
from petitions.ml.labels import measure
from petitions.ml.models import Classifier, ClassifierError, Prediction
from petitions.office.models import Area
from petitions.records.models import Source
from petitions.suggestions import versions
from petitions.suggestions.models import Serving

KEYWORDS = 8

logger = logging.getLogger(__name__)


def assess(
    report: Report, model: Classifier, split: Split, live_data: LiveModelData, serving: Serving
) -> list[HeldOutPrediction]:
    """Fill in an unsaved report, and return its unsaved predictions."""
    report.members = {member: model.weights.get(member, 0.0) for member in model.members}
    report.details = {"curves": model.curves, "keywords": model.strongest_words(KEYWORDS)}
    if not (held_out := split.held_out):
        return []
    texts, truth = [label.text for label in held_out], [label.area for label in held_out]
    report.tested_on = Counter(label.source for label in held_out)
    report.details["metrics"] = measure(truth, model.probabilities(texts), model.labels)
    report.details["members"] = {
        member: headline(measure(truth, probabilities, model.labels))
        for member, probabilities in model.member_probabilities(texts).items()
    }
    report.accuracy = report.details["metrics"]["accuracy"]
    if live := _live_model(serving):
        previous = measure(truth, live.probabilities(texts), live.labels)
        report.details["previous"] = headline(previous) | {"per_label": previous["per_label"]}
        report.objections = _objections(model, live, [*held_out, *split.previous_test], live_data, serving)
    predictions = model.predict(texts)
    return [
        _held_out_prediction(report, label, answer) for label, answer in zip(held_out, predictions, strict=True)
    ]


def _live_model(serving: Serving) -> Classifier | None:
    """None also if its files are damaged, when any model is better."""
    try:
        return versions.load(serving.version) if serving.version else None
    except ClassifierError as error:
        logger.warning("The live model was not compared: %s", error)
        return None


def _objections(
    model: Classifier, live: Classifier, held_out: Sequence[Label], live_data: LiveModelData, serving: Serving
) -> list[dict]:
    assert serving.version is not None
    hits = zip(_hits(live, held_out, serving.member), _hits(model, held_out, serving.member), strict=True)
    cases = [
        comparison.Case(
            label.area, *pair, label.source == Source.BLIND or label.petition_id in live_data.tested_on
        )
        for label, pair in zip(held_out, hits, strict=True)
    ]
    protected = set(Area.objects.filter(protected=True).values_list("code", flat=True))
    areas = {label.area for label in held_out}
    if len(areas & set(live.labels)) < len(areas) / 2:
        protected = set()  # a model that lacks most of the areas finds the rest by naming them for everything
    return comparison.objections(cases, protected, live_is_starter=serving.version.is_starter)


def _hits(model: Classifier, held_out: Sequence[Label], member: str) -> list[bool]:
    """Whether the model is right about each, answering as it would be served."""
    active = set(Area.objects.active().values_list("code", flat=True))
    probabilities = model.probabilities(
        [label.text for label in held_out], member if member in model.members else None
    )
    best = (probabilities * [code in active for code in model.labels]).argmax(axis=1)
    return [model.labels[index] == label.area for index, label in zip(best, held_out, strict=True)]


def _held_out_prediction(report: Report, label: Label, prediction: Prediction) -> HeldOutPrediction:
    best = prediction.suggestions[0]
    return HeldOutPrediction(
        report=report,
        petition_id=label.petition_id,
        source=label.source,
        label=label.area,
        answer=best.label,
        confidence=best.probability,
        abstained=prediction.abstain,
    )

"""One training run, from the office's labels to a stored version."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from petitions.learning import labels, promotion, runs
from petitions.learning.models import HeldOutPrediction, Report, Run
from petitions.learning.training import examples, holdout, reporting, unlabelled
from petitions.lib.errors import Refusal
from petitions.ml.models import BLEND, encoder, starter, train_classifier
from petitions.records.models import Petition
from petitions.suggestions import versions
from petitions.suggestions.models import ModelVersion, Serving

QUICK_METHOD = "linear"  # of the first starter, which must be ready within a minute on a busy machine
TRAINING_SHARE = 0.92  # of the progress bar


def train_version(run: Run, progress: runs.Progress) -> None:
    progress("reading", 0)
    serving = Serving.get()
    given = labels.current() if run.kind == Run.Kind.TRAINING else []
    live_data = _live_data(serving.version, given)
    split = holdout.split(given, live_data)
    from_starter = examples.from_starter(given)
    training_set = examples.from_office(split.training) + from_starter
    if len({example.label for example in training_set}) < 2:
        raise Refusal(_("A model needs petitions from at least two areas to learn from."))

    method = QUICK_METHOD if run.kind == Run.Kind.STARTER else settings.TRIAGEM_MODEL
    pretrained = encoder.cached() if method == BLEND else None
    model = train_classifier(
        training_set,
        model=method,
        unlabelled=unlabelled.texts(split) if given else (),
        descriptions=examples.descriptions(training_set),
        attributes=starter.attributes(),
        encoder=pretrained,
        progress=lambda stage, fraction: progress(stage, fraction * TRAINING_SHARE),
    )

    progress("testing", TRAINING_SHARE)
    report = Report(
        previous=serving.version,
        has_encoder=pretrained is not None,
        learned_from=Counter(label.source for label in split.training),
        starter_examples=len(from_starter),
        packed_ids=Report.pack(label.petition_id for label in split.training),
    )
    predictions = reporting.assess(report, model, split, live_data, serving)

    progress("saving", 0.98)
    with TemporaryDirectory(dir=settings.TRIAGEM_HOME) as scratch:
        model.save(folder := Path(scratch) / "model")
        files = versions.store_files(folder)
    if {label.petition_id for label in given} - set(Petition.objects.values_list("pk", flat=True)):
        raise Refusal(_("An import was undone during the run. Retrain again."))
    with transaction.atomic():
        report.version = ModelVersion.objects.create(
            is_starter=not given,
            starter_share=len(from_starter) / len(training_set),
            labels=list(model.labels),
            files=files,
        )
        runs.finish(run, report.version)
        promotion.promote_unless_worse(report)
        report.save()
        HeldOutPrediction.objects.bulk_create(predictions)


def _live_data(live: ModelVersion | None, given: list[labels.Label]) -> holdout.LiveModelData:
    if (report := Report.objects.filter(version=live).first()) is None:
        return holdout.LiveModelData()
    learned = report.trained_on
    lost_label = labels.usable().only("text").in_bulk(learned - {label.petition_id for label in given})
    tested = set(report.predictions.exclude(petition=None).values_list("petition", flat=True))
    return holdout.LiveModelData(learned, tested, [petition.text for petition in lost_label.values()])

"""One training run, from the office's labels to a stored version."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from petitions.learning import assessment, examples, holdout, labels, promotion, runs
from petitions.learning.models import Report, Run, Trial
from petitions.lib.errors import Refusal
from petitions.ml.models import BLEND, encoder, starter, train_classifier
from petitions.records.models import Petition
from petitions.suggestions import versions
from petitions.suggestions.models import ModelVersion, Serving

QUICK_METHOD = "linear"  # of the first starter, which must be ready within a minute on a busy machine
MOST_UNLABELLED = 20_000  # texts, the newest, that the word vectors also read
TRAINING_SHARE = 0.92  # of the progress bar


def train_version(run: Run, progress: runs.Progress) -> None:
    progress("reading", 0)
    serving = Serving.get()
    given = labels.current() if run.kind == Run.Kind.TRAINING else []
    past = _past(serving.version, given)
    split = holdout.split(given, past)
    from_starter = examples.from_starter(given)
    lessons = examples.from_office(split.training) + from_starter
    if len({example.label for example in lessons}) < 2:
        raise Refusal(_("A model needs petitions from at least two areas to learn from."))

    method = QUICK_METHOD if run.kind == Run.Kind.STARTER else settings.TRIAGEM_MODEL
    pretrained = encoder.cached() if method == BLEND else None
    model = train_classifier(
        lessons,
        model=method,
        unlabelled=_unlabelled() if given else (),
        descriptions=examples.descriptions(lessons),
        attributes=starter.attributes(),
        encoder=pretrained,
        progress=lambda stage, fraction: progress(stage, fraction * TRAINING_SHARE),
    )

    progress("testing", TRAINING_SHARE)
    report = Report(
        previous=serving.version,
        has_encoder=pretrained is not None,
        learned_from=Counter(label.origin.value for label in split.training),
        starter_examples=len(from_starter),
        packed_ids=Report.pack(label.petition_id for label in split.training),
    )
    trials = assessment.assess(report, model, split, past, serving)

    progress("saving", 0.98)
    with TemporaryDirectory(dir=settings.TRIAGEM_HOME) as scratch:
        model.save(folder := Path(scratch) / "model")
        files = versions.store_files(folder)
    if {label.petition_id for label in given} - set(Petition.objects.values_list("pk", flat=True)):
        raise Refusal(_("An import was undone during the run. Retrain again."))
    with transaction.atomic():
        report.version = ModelVersion.objects.create(is_starter=not given, labels=list(model.labels), files=files)
        runs.finish(run, report.version)
        promotion.promote_if_fit(report)
        report.save()
        Trial.objects.bulk_create(trials)


def _past(live: ModelVersion | None, given: list[labels.Label]) -> holdout.Past:
    if (report := Report.objects.filter(version=live).first()) is None:
        return holdout.Past()
    learned = report.trained_on
    forgotten = labels.usable().only("text").in_bulk(learned - {label.petition_id for label in given})
    tested = set(report.trials.values_list("petition", flat=True))
    return holdout.Past(learned, tested, [petition.text for petition in forgotten.values()])


def _unlabelled() -> list[str]:
    without_label = labels.usable().filter(area=None, clerk_area=None).order_by("-pk")
    return list(without_label.values_list("text", flat=True)[:MOST_UNLABELLED])

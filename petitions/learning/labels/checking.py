"""The run that fills the review of history, with old records whose label seems wrong or is missing."""

from collections.abc import Sequence
from itertools import batched

from django.db import transaction

from petitions.learning import labels, runs
from petitions.learning.models import HeldOutPrediction, LabelIssue, Run
from petitions.learning.training import examples
from petitions.lib import locks
from petitions.ml.labels import score_labels
from petitions.ml.models import Example, Step, part
from petitions.office.models import Area
from petitions.records.models import PetitionQuerySet, Source, State
from petitions.suggestions.models import Serving
from petitions.suggestions.predicting import predict

MIN_LABELS = 20
MIN_ERROR_PROBABILITY = 0.2  # for a label to be queued: low, as a review costs less than a missed error
MIN_WORDS = 5  # below which a text is uncertain because it says nothing, like "vide anexo"
DOMESTIC_VIOLENCE = "DOM"
BATCH = 500


def check_labels(run: Run, progress: runs.Progress) -> None:
    progress("reading", 0)
    records = labels.usable().filter(state=State.HISTORY)
    doubtful = _likely_mislabelled(records, part(lambda fraction: progress("checking", fraction), 0, 0.8))
    unlabelled = _unlabelled(records, part(lambda fraction: progress("ranking", fraction), 0.8, 1))
    progress("ranking", 1)
    LabelIssue.objects.filter(decision=None).delete()
    for issues in (doubtful, unlabelled):
        for position, issue in enumerate(issues):
            issue.position = position
        for batch in batched(issues, BATCH, strict=False):
            _store(batch)
            locks.let_others_write()
    runs.finish(run)


def _likely_mislabelled(records: PetitionQuerySet, step: Step) -> list[LabelIssue]:
    """Domestic violence filed under another area first, and then the labels most likely to be wrong."""
    # Repairing the reviewed labels that test the live model, with its help, would inflate its scores.
    tests = HeldOutPrediction.objects.filter(report=Serving.get().version_id, source=Source.IMPORTED_REVIEWED)
    imported = records.filter(source__in=[Source.IMPORTED, Source.IMPORTED_REVIEWED])
    imported = imported.exclude(pk__in=tests.exclude(petition=None).values("petition"))
    revisions = dict(imported.values_list("pk", "revision"))
    given = labels.current()
    if not revisions or len(given) < MIN_LABELS:
        return []
    scores = score_labels(
        [Example(label.text, label.area) for label in given], trusted=examples.from_starter(given), step=step
    )
    violence = Area.objects.successors().get(DOMESTIC_VIOLENCE)
    flagged = [
        (label, score)
        for label, score in zip(given, scores, strict=True)
        if label.petition_id in revisions and score.error_probability > MIN_ERROR_PROBABILITY
    ]
    flagged.sort(key=lambda pair: (not violence or pair[1].likely[0] != violence.code, -pair[1].error_probability))
    return [
        LabelIssue(
            petition_id=label.petition_id,
            revision=revisions[label.petition_id],
            unlabelled=False,
            likely=score.likely,
        )
        for label, score in flagged
    ]


def _unlabelled(records: PetitionQuerySet, step: Step) -> list[LabelIssue]:
    """Least certain first, except that texts with nothing to classify go last. With no model, as they came."""
    serving = Serving.get()
    rows = list(records.filter(area=None, outcome="").order_by("pk").values_list("pk", "revision", "text"))
    ranked = []
    for start in range(0, len(rows), BATCH):
        step(start / len(rows))
        batch = rows[start : start + BATCH]
        texts = [text for *_, text in batch]
        unanswered: list[dict] = [{"suggestions": []}] * len(batch)
        predictions = predict(serving, texts, explain=False) if serving.is_on else unanswered
        for (pk, revision, text), prediction in zip(batch, predictions, strict=True):
            best = prediction["suggestions"]
            is_empty = len(text.split()) < MIN_WORDS
            issue = LabelIssue(
                petition_id=pk, revision=revision, unlabelled=True, likely=[s["label"] for s in best]
            )
            ranked.append((is_empty, best[0]["probability"] if best else 0, issue))
    return [issue for *_, issue in sorted(ranked, key=lambda row: row[:2])]


@transaction.atomic
def _store(issues: Sequence[LabelIssue]) -> None:
    """An import may have been undone meanwhile, and a record that was decided is not asked about again."""
    remaining = labels.usable().filter(pk__in=[issue.petition_id for issue in issues], label_issue=None)
    ids = set(remaining.values_list("pk", flat=True))
    LabelIssue.objects.bulk_create(issue for issue in issues if issue.petition_id in ids)

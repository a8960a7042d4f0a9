"""The run that fills the review of history."""

import time
from collections.abc import Sequence

from django.db import transaction

from petitions.learning import examples, labels, runs
from petitions.learning.models import Doubt, Origin, Run, Trial
from petitions.ml.models import Example, Step, part
from petitions.office.models import Area
from petitions.records.models import PetitionQuerySet, Source, State
from petitions.suggestions.models import Serving
from petitions.suggestions.predicting import predict

FEWEST_LABELS = 20
SUSPECT = 0.2  # the chance of being wrong from which a label is queued: a look costs less than a miss
FEWEST_WORDS = 5  # below which a text is uncertain because it says nothing, like "vide anexo"
DOMESTIC_VIOLENCE = "DOM"
BATCH = 500
PAUSE_SECONDS = 0.025  # between batches, in which other writers get their turn on SQLite


def check_labels(run: Run, progress: runs.Progress) -> None:
    progress("reading", 0)
    records = labels.usable().filter(state=State.HISTORY)
    doubtful = _doubtful(records, part(lambda fraction: progress("checking", fraction), 0, 0.8))
    unlabelled = _unlabelled(records, part(lambda fraction: progress("ranking", fraction), 0.8, 1))
    progress("ranking", 1)
    Doubt.objects.filter(decision=None).delete()
    for doubts in (doubtful, unlabelled):
        for start in range(0, len(doubts), BATCH):
            _store(doubts[start : start + BATCH], start)
            time.sleep(PAUSE_SECONDS)
    runs.finish(run)


def _doubtful(records: PetitionQuerySet, step: Step) -> list[Doubt]:
    """Domestic violence filed under another area first, and then the labels most likely to be wrong."""
    from petitions.learning.suspicion import suspect  # imports spaCy

    # Repairing the reviewed labels that test the live model, with its help, would flatter it.
    tests = Trial.objects.filter(report=Serving.get().version_id, origin=Origin.REVIEWED).values("petition")
    imported = records.filter(source__in=[Source.IMPORTED, Source.IMPORTED_REVIEWED]).exclude(pk__in=tests)
    revisions = dict(imported.values_list("pk", "revision"))
    given = labels.current()
    if not revisions or len(given) < FEWEST_LABELS:
        return []
    suspicions = suspect(
        [Example(label.text, label.area) for label in given], trusted=examples.from_starter(given), step=step
    )
    violence = Area.objects.successors().get(DOMESTIC_VIOLENCE)
    flagged = [
        (label, suspicion)
        for label, suspicion in zip(given, suspicions, strict=True)
        if label.petition_id in revisions and suspicion.chance > SUSPECT
    ]
    flagged.sort(key=lambda pair: (not violence or pair[1].likely[0] != violence.code, -pair[1].chance))
    return [
        Doubt(
            petition_id=label.petition_id,
            revision=revisions[label.petition_id],
            unlabelled=False,
            likely=suspicion.likely,
        )
        for label, suspicion in flagged
    ]


def _unlabelled(records: PetitionQuerySet, step: Step) -> list[Doubt]:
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
            is_empty = len(text.split()) < FEWEST_WORDS
            doubt = Doubt(petition_id=pk, revision=revision, unlabelled=True, likely=[s["label"] for s in best])
            ranked.append((is_empty, best[0]["probability"] if best else 0, doubt))
    return [doubt for *_, doubt in sorted(ranked, key=lambda row: row[:2])]


@transaction.atomic
def _store(doubts: Sequence[Doubt], first_position: int) -> None:
    """An import may have been undone meanwhile, and a record that was decided is not asked about again."""
    remaining = labels.usable().filter(pk__in=[doubt.petition_id for doubt in doubts], doubt=None)
    ids = set(remaining.values_list("pk", flat=True))
    for position, doubt in enumerate(doubts, first_position):
        doubt.position = position
    Doubt.objects.bulk_create(doubt for doubt in doubts if doubt.petition_id in ids)

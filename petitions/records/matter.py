"""Storing `Petition.matter` where it was not found with the text, or where the served model knows better."""

from collections.abc import Mapping

from django.db import transaction

from petitions.jobs.batches import run_batch
from petitions.jobs.queues import LONG, enqueue, job
from petitions.lib import locks
from petitions.records import search
from petitions.records.models import Petition
from petitions.records.models.petition import Matter, matter_in

BATCH = 500


@transaction.atomic
def store(found: Mapping[Petition, Matter]) -> None:
    """A petition whose text has changed since it was read is left alone."""
    locks.share_configuration()
    texts = {petition: petition.text for petition in found}
    locked = Petition.objects.filter(pk__in=[petition.pk for petition in found]).select_for_update().order_by("pk")
    whole, cut = [], []
    for petition in locked:
        if petition.text != texts[petition]:
            continue
        if not found[petition] and not petition.matter:
            whole.append(petition.pk)
        elif found[petition] != petition.matter:
            petition.matter = found[petition]
            Petition.objects.filter(pk=petition.pk).update(matter=petition.matter)
            cut.append(petition)
    Petition.objects.filter(pk__in=whole, matter__isnull=True).update(matter=[])
    search.index(cut)


@job(LONG, every=15)
def find_missing() -> None:
    """For imports, which it would slow down, and for what an earlier release stored. The newest come first."""

    def find(petitions: list[Petition]) -> None:
        store({petition: matter_in(petition.text) for petition in petitions})

    if run_batch(Petition.objects.filter(matter__isnull=True).only("text").order_by("-pk"), BATCH, find):
        enqueue(find_missing)

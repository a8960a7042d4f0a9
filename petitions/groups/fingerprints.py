"""Storing the petitions' fingerprints. Only workers and commands do it, as it takes word lists and the encoder."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, prefetch_related_objects
from django.utils import timezone

from petitions.groups import pool, spikes
from petitions.groups.models import Fingerprint, Membership
from petitions.lib import locks
from petitions.ml import related
from petitions.ml.models import encoder
from petitions.office.places import gazetteer
from petitions.records import covering
from petitions.records.models import Addition, Petition, PetitionQuerySet
from petitions.records.models.choices import OPEN

# Besides every open petition, these keep a fingerprint: the latest received, and the recently grouped.
NEWEST = 30_000
GROUPED_WITHIN = timedelta(days=365)
BRIEF = 200  # characters. With fewer, the fact is probably told in an attachment or a reply
RESEMBLED = 5
IS_OPEN = Q(state__in=OPEN)


def day_of(moment: datetime) -> float:
    return moment.timestamp() / 86_400


def report_of(petition: Petition) -> related.Report:
    """Without what is covered, and without the petitioner's own name, which says nothing of the fact."""
    text = petition.readable_matter
    if len(text) < BRIEF:
        added = [each for each in petition.additions.all() if each.kind != Addition.Kind.APPEAL]
        text = "\n".join([text, *(each.readable_text for each in added[:3])])
    if petition.name or petition.contact:
        text = covering.blank_out(text, petition.name, petition.cpf, petition.contact)
    return related.Report(text, petition.municipality, day_of(petition.received))


def store(petitions: Sequence[Petition]) -> None:
    """A petition that has been corrected, covered or erased since it was read is left for the next turn."""
    prefetch_related_objects(list(petitions), "additions")
    reports = {petition.pk: report_of(petition) for petition in petitions}
    values = related.fingerprints_of(list(reports.values()), gazetteer(), encoder.cached())
    by_id = dict(zip(reports, values, strict=True))
    resembles = _resemblances({each.pk: by_id[each.pk] for each in petitions if each.received > spikes.since()})
    with transaction.atomic():
        locks.share_configuration()
        locked = Petition.objects.filter(pk__in=reports, redacted=False).select_for_update().order_by("pk")
        current = [each.pk for each in locked.prefetch_related("additions") if report_of(each) == reports[each.pk]]
        Fingerprint.objects.filter(petition__in=current).delete()
        Fingerprint.objects.bulk_create(
            Fingerprint(petition_id=pk, resembles=resembles.get(pk, []), **asdict(by_id[pk])) for pk in current
        )


def missing(among: Q) -> PetitionQuerySet:
    """The inner query reads only indexes, so finding none is cheap."""
    ids = Petition.objects.filter(among, fingerprint=None).values("pk")
    return Petition.objects.filter(pk__in=ids, redacted=False)


def newest() -> Q:
    return Q(received__gte=start) if (start := _newest_from()) else Q()


def grouped() -> Q:
    return Q(pk__in=Membership.objects.filter(joining__created__gt=timezone.now() - GROUPED_WITHIN).values("pk"))


def forget_old() -> None:
    if start := _newest_from():
        kept = (Petition.objects.filter(each).as_exists() for each in (IS_OPEN, grouped()))
        old = Fingerprint.objects.filter(*(~each for each in kept), day__lt=day_of(start))
        # Found first, or SQLite would keep other writers waiting during the search.
        Fingerprint.objects.filter(pk__in=list(old.values_list("pk", flat=True)[:10_000])).delete()


def forget_other_encoders() -> None:
    """Their vectors cannot be compared with new ones. A worker that has no encoder leaves them alone."""
    if Fingerprint.objects.exists() and (name := related.name_of(encoder.cached())):
        Fingerprint.objects.exclude(encoder=name).delete()


def _newest_from() -> datetime | None:
    """None while the office has no more petitions than are kept."""
    return Petition.objects.order_by("-received").values_list("received", flat=True)[NEWEST - 1 : NEWEST].first()


def _resemblances(new: dict[int, related.Fingerprint]) -> dict[int, list[int]]:
    """For each petition id, those that it most resembles: among the stored ones, and the others of its batch."""
    batch, found = related.ranking.Index(list(new.values())), {}
    for pk, fingerprint in new.items():
        stored = pool.compare(fingerprint)
        comparison = related.ranking.Comparison.join([stored.comparison, batch.compare(fingerprint)])
        best = related.ranking.best_first(comparison.scores - comparison.crowding, spikes.SURE)[: RESEMBLED + 1]
        ids = [*stored.petition_ids.tolist(), *new]
        found[pk] = [ids[row] for row in best if ids[row] != pk]
    return found

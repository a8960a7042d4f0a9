"""The labels that people gave, and how far each is trusted. A model's own answer is never one of them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from petitions.groups import facts
from petitions.learning.evaluation.accuracy import blind_decisions
from petitions.learning.models import CLERK
from petitions.lib.counting import count_up_to
from petitions.office.models import Area
from petitions.records.models import Petition, PetitionQuerySet, Source
from petitions.records.parts import SUPERSEDED
from petitions.review.models import Decision, Undo

UNCHECKED = (Source.IMPORTED, CLERK)  # by any prosecutor


@dataclass(frozen=True)
class Label:
    petition_id: int
    text: str
    area: str
    source: str  # a Source, or CLERK
    given: datetime


def usable() -> PetitionQuerySet:
    """A petition that awaits its blind review is left alone, so that it can test any model afterwards."""
    return Petition.objects.filter(redacted=False, blind=False).exclude(state__in=SUPERSEDED)


def current() -> list[Label]:
    """Each petition's best label, under the area's present code. A group has only one."""
    areas = Area.objects.successors()
    # Also when the label was corrected later: to drop those from the sample would bias the accuracy upwards.
    blind = set(blind_decisions().values_list("petition", flat=True))
    rows = usable().filter(outcome="").exclude(area=None, clerk_area=None).order_by("pk")
    covered = covered_texts(rows)
    labels = []
    for row in rows.values_list(
        "pk", "text", "area", "source", "clerk_area", "validated_at", "created", named=True
    ).iterator():
        if row.source in ("", Source.AUTOMATIC):
            code, source = row.clerk_area, CLERK
        else:
            code, source = row.area, Source.BLIND.value if row.pk in blind else row.source
        if code in areas:
            text = covered.get(row.pk, row.text)
            labels.append(Label(row.pk, text, areas[code].code, source, row.validated_at or row.created))
    return _one_for_each_fact(labels)


def _one_for_each_fact(labels: list[Label]) -> list[Label]:
    """A group's is its first with the area that prosecutors gave to most of its members."""
    groups, members = facts.groups_by_petition(), defaultdict(list)
    kept = [label for label in labels if label.petition_id not in groups]
    for label in labels:
        if label.petition_id in groups:
            members[groups[label.petition_id]].append(label)
    for group in members.values():
        checked = [label for label in group if label.source not in UNCHECKED] or group
        ((area, _count),) = Counter(label.area for label in checked).most_common(1)
        first = next(label for label in checked if label.area == area)
        kept.append(replace(first, source=Source.SEEN.value) if first.source == Source.BLIND else first)
    return sorted(kept, key=lambda label: label.petition_id)


def covered_texts(petitions: PetitionQuerySet) -> dict[int, str]:
    """By id, the texts that have something covered, as staff read them. No model may learn what is covered."""
    return {petition.pk: petition.readable_text for petition in petitions.with_covered_text().iterator()}


def changes_since(moment: datetime, enough: int) -> int:
    """How many labels were given, undone or redacted. Counting stops at `enough`."""
    kinds = [
        Decision.objects.exclude(source=Source.AUTOMATIC).filter(created__gt=moment),
        Undo.objects.filter(created__gt=moment),
        Petition.objects.filter(created__gt=moment, imported_area__isnull=False),
        Petition.objects.filter(updated__gt=moment, redacted=True),
    ]
    return min(enough, sum(count_up_to(changes, enough) for changes in kinds))

"""Following the links between a split petition and its parts. A part can be split in turn."""

from collections.abc import Collection

from petitions.records.models import Part, Petition, PetitionQuerySet, State
from petitions.records.models.scope import family as family

# Their text is also that of other petitions, so they are neither counted nor learned from.
SUPERSEDED = (State.SPLIT, State.WITHDRAWN)


def parts_of(petition: Petition) -> PetitionQuerySet:
    """Those of the split that stands."""
    return Petition.objects.filter(part_of__original=petition).exclude(state=State.WITHDRAWN).order_by("pk")


def originals_of(petition: Petition) -> list[Petition]:
    """The petitions whose text includes this one's, the nearest first."""
    link = Part.objects.filter(petition=petition).first()
    return [link.original, *originals_of(link.original)] if link else []


def origin(petition: Petition) -> Petition:
    """The petition that the citizen filed."""
    return [petition, *originals_of(petition)][-1]


def current(petition: Petition) -> list[Petition]:
    """The petitions that carry its matters today: itself, unless it was split."""
    if petition.state != State.SPLIT:
        return [petition]
    return [each for part in parts_of(petition) for each in current(part)]


def descendants(ids: Collection[int]) -> set[int]:
    """The ids of their parts, and of those parts' parts, withdrawn ones included."""
    found = set(Part.objects.filter(original__in=ids).values_list("petition", flat=True))
    return found | descendants(found) if found else found


def lock_all(ids: Collection[int]) -> list[Petition]:
    """For a change that spreads from a locked petition to linked ones."""
    return list(Petition.objects.filter(pk__in=ids, redacted=False).select_for_update().order_by("pk"))

"""Which units have a prosecutor at work today, so that no petition is put where nobody would decide it."""

from collections.abc import Collection, Iterable, Iterator

from petitions.office.models import Unit, User


def has_decider(unit: Unit, excluded: Collection[int] = ()) -> bool:
    """Whether a prosecutor other than these answers for the unit today."""
    return unit.active and any(person.pk not in excluded for person in User.prosecutors_of(unit.pk))


def unit_to_decide(
    usual: Unit, excluded: Collection[int] = (), preferred: Iterable[Unit | None] = ()
) -> Unit | None:
    """The usual unit if it has a decider, or else the oldest that has one, in the same municipality if possible.

    The `preferred` units are tried first, in order. None if the office has nobody.
    """

    def candidates() -> Iterator[Unit | None]:
        yield from preferred
        yield usual
        staffed = Unit.objects.filter(active=True, outside=False, members__in=User.objects.prosecutors())
        yield from sorted(set(staffed), key=lambda unit: (unit.municipality != usual.municipality, unit.pk))

    return next((unit for unit in candidates() if unit and has_decider(unit, excluded)), None)


def unit_to_receive(usual: Unit) -> Unit:
    """For a citizen's petition, which is taken in even while the whole office has no prosecutor at work."""
    own = Unit.objects.filter(active=True, outside=False).order_by("pk")
    return unit_to_decide(usual) or (usual if usual.active and not usual.outside else own[0])

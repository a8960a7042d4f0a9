"""Who is called about an urgent petition. Never anyone who is recused from it or named in it."""

from collections.abc import Collection, Iterator

from django.db.models import Q

from petitions.office import roster
from petitions.office.models import Unit, User
from petitions.office.places import comarca_of
from petitions.records.exclusions import excluded_ids
from petitions.records.models import Petition


def on_duty_for(petition: Petition) -> list[User]:
    """In calling order, by the place of the facts."""
    comarcas = _comarcas(petition.municipality, petition.unit_id, petition.comarca)
    return roster.to_call(comarcas, exclude=excluded_ids(petition))


def people_to_alert(petition: Petition) -> list[User]:
    """The first person on duty, then the prosecutors of the unit that must act."""
    return _first_called(on_duty_for(petition), petition.unit_to_act.pk, excluded_ids(petition))


def people_for_form(user: User, unit_id: int | None = None, municipality: str = "") -> list[User]:
    """The same before there is a petition. With no unit chosen among several, it names just whoever is on duty."""
    unit_id = unit_id or (user.unit_ids[0] if len(user.unit_ids) == 1 else 0)
    return _first_called(roster.to_call(_comarcas(municipality, unit_id)), unit_id)


def first_on_duty(user: User) -> list[User]:
    """For the region where this person works."""
    return roster.to_call(_comarcas("", next(iter(user.unit_ids), 0)))[:1]


def last_resort(petition: Petition) -> list[User]:
    """They learn that an alert goes unanswered, and cannot read the petition."""
    overseers = User.objects.present().filter(Q(is_manager=True) | Q(is_administrator=True))
    return list(overseers.exclude(pk__in=excluded_ids(petition)))


def _comarcas(municipality: str, unit_id: int, imported: str = "") -> Iterator[str]:
    """That of the facts, then the unit's. An office without regions never asks for them."""
    yield comarca_of(municipality) or imported
    yield from map(comarca_of, Unit.objects.filter(pk=unit_id).values_list("municipality", flat=True))


def _first_called(on_duty: list[User], unit_id: int, excluded: Collection[int] = ()) -> list[User]:
    people = dict.fromkeys([*on_duty[:1], *User.prosecutors_of(unit_id)])
    return [person for person in people if person.pk not in excluded]

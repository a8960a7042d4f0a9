"""Who is kept from a petition, and so where it can be decided. `routing/restriction.py` adds and releases them."""

from django.db.models import QuerySet

from petitions.lib.compiled import compiled
from petitions.office.models import Unit
from petitions.office.staffing import has_decider
from petitions.records.models import Exclusion, Petition


def in_force(petition: Petition) -> list[Exclusion]:
    return _in_force(petition.pk)


@compiled
def _in_force(petition_id: int) -> QuerySet[Exclusion]:
    return Exclusion.objects.filter(petition=petition_id, released=False).order_by("pk")


def excluded_ids(petition: Petition) -> set[int]:
    return {exclusion.user_id for exclusion in in_force(petition)}


def is_restricted(petition: Petition) -> bool:
    return any(exclusion.restricts for exclusion in in_force(petition))


def may_go_to(petition: Petition, unit: Unit) -> bool:
    """False if the petition is hidden from someone, and nobody else in that unit could act on it."""
    excluded = excluded_ids(petition)
    return not excluded or unit.outside or has_decider(unit, excluded)

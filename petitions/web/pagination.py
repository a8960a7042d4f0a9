"""Paging and counting petitions without a full COUNT, which would grow with the table."""

import math
from dataclasses import dataclass

from django.db.models import F
from django.http import HttpRequest

from petitions.lib.compiled import compiled
from petitions.lib.counting import count_up_to
from petitions.office import audit
from petitions.records import history
from petitions.records.models import Petition, PetitionQuerySet
from petitions.web.permissions import StaffRequest
from petitions.web.tags import thousands

PAGE_SIZE = 25
MAX_COUNT = 999
# What petitions/table.html reads.
_NAMES = {f"{other}_name": F(f"{other}__name") for other in ("area", "suggested_area", "unit", "destination")}
_COLUMNS = (
    "created", "received", "due", "state", "outcome", "urgent", "secret", "priority", "priorities", "returns",
    "text", "identity", "name", "cpf", "contact", "secret_reason", "screened", "covered", "matter",
)  # fmt: skip


@dataclass
class Page:
    """As much of Django's page as the template needs. It is made without counting the rows."""

    petitions: list[Petition]
    number: int
    has_next: bool

    def has_previous(self) -> bool:
        return self.number > 1

    def has_other_pages(self) -> bool:
        return self.has_next or self.has_previous()

    def previous_page_number(self) -> int:
        return self.number - 1

    def next_page_number(self) -> int:
        return self.number + 1


def page_of(request: StaffRequest, petitions: PetitionQuerySet, size: int = PAGE_SIZE) -> Page:
    """A number past the end gives the last page, as Django's `Paginator.get_page` does."""
    number = _page_number(request)
    rows = _rows(petitions, number, size)
    if not rows and number > 1:
        number = max(1, math.ceil(count_up_to(petitions, number * size) / size))
        rows = _rows(petitions, number, size)
    audit.record_each(request.user, history.LISTED, (petition.pk for petition in rows[:size]))
    return Page(rows[:size], number, has_next=len(rows) > size)


def rows_needed(request: HttpRequest) -> int:
    """Up to the end of the page asked for, and one that tells whether there is another."""
    return _page_number(request) * PAGE_SIZE + 1


def capped_count(petitions: PetitionQuerySet) -> str:
    return capped(count_up_to(petitions.order_by(), MAX_COUNT + 1))


def capped(count: int) -> str:
    """Empty for none."""
    return f"{thousands(MAX_COUNT)}+" if count > MAX_COUNT else str(count or "")


def _rows(petitions: PetitionQuerySet, number: int, size: int) -> list[Petition]:
    """A page, and one row more if there is another page."""
    start = (number - 1) * size
    # The first query reads an index alone, and only the page's own rows are then fetched.
    ids = list(petitions.values_list("pk", flat=True)[start : start + size + 1])
    return sorted(_shown(ids), key=lambda petition: ids.index(petition.pk))


@compiled
def _shown(ids: list[int]) -> PetitionQuerySet:
    return Petition.objects.only(*_COLUMNS).annotate(**_NAMES).filter(pk__in=ids)


def _page_number(request: HttpRequest) -> int:
    number = request.GET.get("page", "")
    return max(1, int(number)) if number.isdecimal() and len(number) < 7 else 1

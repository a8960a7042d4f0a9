"""Telling managers that many people are reporting one fact, whether or not a prosecutor has grouped them yet.

Secret petitions are left out before anything is counted or linked, so no figure here depends on one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from petitions.office.models import Area, User
from petitions.records.models import Petition, State
from petitions.records.parts import SUPERSEDED

DAYS = 7
MIN_REPORTS = 5
SURE = 1.0  # the score from which two reports are linked here. Links add up, so they must be surer than a hint


@dataclass(frozen=True)
class Spike:
    reports: int
    grouped: int  # of them, by a prosecutor
    waiting: int
    first: datetime
    municipality: str  # the commonest, as is the area
    area: Area | None


def since() -> datetime:
    return timezone.now() - timedelta(days=DAYS)


def current(user: User) -> list[Spike]:
    """The largest first. A petition that awaits its blind review is left out, as the area would be a hint."""
    recent = Petition.objects.countable_by(user).filter(received__gt=since(), secret=False, blind=False)
    columns = ("pk", "state", "received", "municipality", "area", "suggested_area")
    links = ("membership__group", "fingerprint__resembles")
    rows = list(recent.exclude(state__in=SUPERSEDED).values_list(*columns, *links, named=True))
    large = sorted((each for each in _linked(rows) if len(each) >= MIN_REPORTS), key=len, reverse=True)
    areas = Area.objects.successors() if large else {}
    return [
        Spike(
            reports=len(each),
            grouped=sum(row.membership__group is not None for row in each),
            waiting=sum(row.state == State.WAITING for row in each),
            first=min(row.received for row in each),
            municipality=_commonest(row.municipality for row in each),
            area=areas.get(_commonest(row.area or row.suggested_area for row in each)),
        )
        for each in large
    ]


def _linked(rows: list[Any]) -> list[list[Any]]:
    """Connected components, by union-find. Among petitions that prosecutors have grouped, their word stands."""
    groups = {row.pk: row.membership__group for row in rows}
    parents = {pk: pk for pk in groups}

    def root(pk: int) -> int:
        while parents[pk] != pk:
            parents[pk] = pk = parents[parents[pk]]
        return pk

    first_members: dict[int, int] = {}
    for row in rows:
        others = [pk for pk in row.fingerprint__resembles or () if pk in groups]
        if group := groups[row.pk]:
            others = [first_members.setdefault(group, row.pk), *(pk for pk in others if not groups[pk])]
        for other in others:
            parents[root(other)] = root(row.pk)
    components = defaultdict(list)
    for row in rows:
        components[root(row.pk)].append(row)
    return list(components.values())


def _commonest(values: Iterable[str | None]) -> str:
    return next((value for value, _count in Counter(values).most_common() if value), "")

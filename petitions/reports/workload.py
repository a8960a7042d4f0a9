"""What waits for each unit right now, for the managers' home page."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from django.db.models import Count, Q

from petitions.office.models import Unit, User
from petitions.records.filters import conditions
from petitions.records.models import Petition, State


class Workload(NamedTuple):
    units: list[tuple[Unit, Counter[str]]]  # those with anything open, the most pressing first
    secret: Counter[
        str
    ]  # those that this person cannot open, for the whole office: by unit they might be told apart
    total: Counter[str]


def workload(user: User) -> Workload:
    """A forwarded petition counts for the unit that must receive it or, if that is an outside body, deliver it."""
    known = conditions()
    counts = {
        "n_open": Count("*"),
        "n_urgent": Count("pk", filter=known["urgent"]),
        "n_unanswered": Count("pk", filter=known["unanswered"]),
        "n_overdue": Count("pk", filter=known["overdue"]),
        "n_unreceived": Count("pk", filter=Q(state=State.FORWARDED)),
    }
    units, tallies = Unit.objects.filter(outside=False).in_bulk(), defaultdict[Unit, Counter[str]](Counter)
    countable = Petition.objects.countable_by(user).open()
    rows: Any = countable.order_by().values("unit", "destination").annotate(**counts)
    for row in rows:
        sender, destination = row.pop("unit"), row.pop("destination")
        tallies[units.get(destination) or units[sender]].update(row)
    readable = Petition.objects.visible_to(user).open().filter(secret=True).values("pk")
    secret = Counter(
        Petition.objects.known_to(user).open().filter(secret=True).exclude(pk__in=readable).aggregate(**counts)
    )

    def pressure(row: tuple[Unit, Counter[str]]) -> list[int]:
        return [-row[1][name] for name in ("n_unanswered", "n_urgent", "n_overdue", "n_unreceived", "n_open")]

    return Workload(sorted(tallies.items(), key=pressure), +secret, sum(tallies.values(), secret))

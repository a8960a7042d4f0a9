"""Narrowing a queue to an area, a place, or what aides have prepared."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q

from petitions.review.models import Proposal


class Focus(NamedTuple):
    area: str = ""
    comarca: str = ""
    municipality: str = ""
    prepared: bool = False

    @property
    def is_set(self) -> bool:
        return any(self)

    def condition(self) -> Q:
        """An urgent petition always passes.

        A blind one passes whatever its area, or its coming up would give the area away, and an office in which
        everyone narrows would review none.
        """
        place = Q(**{name: value for name in ("comarca", "municipality") if (value := getattr(self, name))})
        proposals = Proposal.objects.filter(petition=OuterRef("pk"), revision=OuterRef("revision"))
        matter = Q(Exists(proposals)) if self.prepared else Q()
        if code := self.area:
            proposed = Q(Exists(proposals.filter(area=code)))
            matter &= Q(suggested_area=code) | Q(clerk_area=code) | Q(area=code) | proposed
        if matter:
            matter |= Q(blind=True)
        return (place & matter) | Q(urgent=True) if self.is_set else Q()


EVERYTHING = Focus()

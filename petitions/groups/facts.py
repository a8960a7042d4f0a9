"""Counting a group once: in statistics, in training, and never as blind evidence."""

from django.db.models import Exists, OuterRef, Q

from petitions.groups.models import Membership
from petitions.records.parts import SUPERSEDED


def is_member(petition: str = "pk") -> Exists:
    """A condition on rows whose field of that name is a petition."""
    return Exists(Membership.objects.filter(pk=OuterRef(petition)))


def is_repeat() -> Q:
    """A condition on petitions: an earlier member of its group already counts as the fact.

    A secret petition neither repeats nor is repeated, or the figures would show which fact it reports.
    """
    earlier = Membership.objects.filter(group=OuterRef("group"), pk__lt=OuterRef("pk"), petition__secret=False)
    counted = earlier.exclude(petition__state__in=SUPERSEDED)
    return Q(Exists(Membership.objects.filter(Exists(counted), pk=OuterRef("pk"))), secret=False)


def groups_by_petition() -> dict[int, int]:
    return dict(Membership.objects.values_list("pk", "group"))

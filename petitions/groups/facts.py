"""Who is in which group, and counting one once: in statistics, in training, and never as blind evidence."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q

from petitions.groups.models import Membership
from petitions.office.actors import Actor
from petitions.office.models import User
from petitions.records.models import Petition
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


def groups_known_to(actor: Actor, among: Sequence[Petition] | None = None) -> dict[int, int]:
    """By petition id. A group of which a person can count only one member would give a secret one away."""
    if not isinstance(actor, User):
        return groups_by_petition()
    counted = Petition.objects.countable_by(actor).filter(blind=False).exclude(state__in=SUPERSEDED)
    members = Membership.objects.filter(counted.as_exists())
    if among is not None:
        members = members.filter(group__in=Membership.objects.filter(petition__in=among).values("group"))
    groups = dict(members.values_list("pk", "group"))
    sizes = Counter(groups.values())
    return {pk: group for pk, group in groups.items() if sizes[group] > 1}

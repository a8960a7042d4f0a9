"""The order of review: urgent, then due or overdue, then legal priority, then oldest."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from petitions.lib.compiled import compiled
from petitions.office.models import Role, User
from petitions.records.models import Alert, Petition, PetitionQuerySet, State, scope
from petitions.records.models.petition import DUE_SOON
from petitions.records.states import TO_REVIEW
from petitions.review import claims, proposals
from petitions.review.focus import EVERYTHING, Focus
from petitions.review.models import Reservation, Skip

SKIP_FOR = timedelta(hours=8)


def waiting_for(user: User) -> PetitionQuerySet:
    return Petition.objects.decidable_by(user).filter(state__in=TO_REVIEW)


def claim_next(user: User, focus: Focus = EVERYTHING) -> Petition | None:
    if not user.has_role(Role.PROSECUTOR):
        return None
    return claims.claim_next(user, lambda: _first(_heads_for(user.pk, user.unit_ids, timezone.now(), focus=focus)))


def reserve_next(user: User, focus: Focus = EVERYTHING) -> Petition | None:
    """The next petition for an aide, in the same order."""
    while True:
        now = timezone.now()
        taken = Reservation.objects.filter(until__gt=now).exclude(user=user).values("petition")
        free = proposals.to_prepare(user).filter(_free(user.pk, now), focus.condition()).exclude(pk__in=taken)
        if (head := _first(_heads(free))) is None:
            return None
        if petition := proposals.reserve(user, head.pk):
            return petition


@compiled
def _heads_for(user_id: int, unit_ids: list[int], now: datetime, *, focus: Focus) -> PetitionQuerySet:
    return _heads(
        Petition.objects.filter(scope.decidable(user_id, unit_ids, now), _free(user_id, now), focus.condition())
    )


def _free(user_id: int, now: datetime) -> Q:
    return claims.free_at(user_id, now) & ~Q(pk__in=_skips(user_id, now).values("petition"))


def _heads(free: PetitionQuerySet) -> PetitionQuerySet:
    """The first in two orders, because each can be read off an index and their combination cannot."""
    ranked = free.filter(state=State.WAITING).order_by("-urgent", "-priority", "received", "pk")
    by_due = free.filter(state__in=TO_REVIEW).order_by("state", "due", "pk")  # "confirming" leads
    firsts = [Subquery(order.values("pk")[:1]) for order in (ranked, by_due)]
    return Petition.objects.filter(Q(pk=firsts[0]) | Q(pk=firsts[1]))


def _first(heads: Iterable[Petition]) -> Petition | None:
    soon = timezone.localdate() + DUE_SOON

    def rank(head: Petition) -> tuple[object, ...]:
        if head.state == State.CONFIRMING:
            return (1,)
        if head.urgent:
            return (0, -head.priority, head.received, head.pk)
        if head.due and head.due <= soon:
            return (2, head.due, head.pk)
        return (3, -head.priority, head.received, head.pk)

    return min(heads, key=rank, default=None)


def skips(user: User) -> list[int]:
    """The ids of the petitions that a person has skipped."""
    return list(_skips(user.pk, timezone.now()).values_list("petition", flat=True))


def _skips(user_id: int, now: datetime) -> QuerySet[Skip]:
    """An alert since the skip brings a petition back."""
    alerted = Alert.objects.filter(petition=OuterRef("petition"), created__gt=OuterRef("until") - SKIP_FOR)
    return Skip.objects.filter(~Exists(alerted), user=user_id, until__gt=now)


@transaction.atomic
def skip(user: User, petition_id: int) -> None:
    own = Petition.objects.decidable_by(user).lock_if_any(petition_id)
    petition = own or proposals.within_reach(user).lock(petition_id)
    Skip.objects.update_or_create(user=user, petition=petition, defaults={"until": timezone.now() + SKIP_FOR})
    if petition.claimed_by_id == user.pk:
        claims.clear(petition)


def unskip(user: User) -> None:
    Skip.objects.filter(user=user).delete()

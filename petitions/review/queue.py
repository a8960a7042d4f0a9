"""The order of review: urgent, then due or overdue, then legal priority, then oldest."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from petitions.office.models import User
from petitions.records.models import Alert, Petition, PetitionQuerySet, State
from petitions.records.models.petition import DUE_SOON
from petitions.records.states import TO_REVIEW
from petitions.review import claims
from petitions.review.models import Skip

SKIP_FOR = timedelta(hours=8)


def waiting_for(user: User) -> PetitionQuerySet:
    return Petition.objects.decidable_by(user).filter(state__in=TO_REVIEW)


def skipped_by(user: User) -> PetitionQuerySet:
    return waiting_for(user).filter(pk__in=skips(user))


def claim_next(user: User) -> Petition | None:
    return claims.claim_next(user, lambda: _first(user))


def _first(user: User) -> Petition | None:
    # Two queries, because each of these orders can be read off an index and their combination cannot.
    free = Petition.objects.decidable_by(user).filter(claims.free_for(user))
    if skipped := skips(user):
        free = free.exclude(pk__in=skipped)
    heads = free.values_list("pk", "revision", "state", "urgent", "due", named=True)
    head = heads.filter(state=State.WAITING).order_by("-urgent", "-priority", "received", "pk").first()
    if not (head and head.urgent):
        due_first = heads.filter(state__in=TO_REVIEW).order_by("state", "due", "pk").first()  # "confirming" leads
        soon = timezone.localdate() + DUE_SOON
        if due_first and (due_first.state == State.CONFIRMING or (due_first.due and due_first.due <= soon)):
            head = due_first
    if head is None:
        return None
    unchanged = Petition.objects.filter(pk=head.pk, revision=head.revision).select_related("clerk_area")
    return next(iter(unchanged), None) or _first(user)


def skips(user: User) -> list[int]:
    """The ids of the petitions that a person has skipped. An alert since then brings one back."""
    until = dict(Skip.objects.filter(user=user, until__gt=timezone.now()).values_list("petition", "until"))
    if not until:
        return []
    alerts = Alert.objects.filter(petition__in=until).values_list("petition", "created")
    return list(until.keys() - {pk for pk, created in alerts if created > until[pk] - SKIP_FOR})


@transaction.atomic
def skip(user: User, petition_id: int) -> None:
    petition = Petition.objects.decidable_by(user).lock(petition_id)
    Skip.objects.update_or_create(user=user, petition=petition, defaults={"until": timezone.now() + SKIP_FOR})
    if petition.claimed_by_id == user.pk:
        claims.clear(petition)


def unskip(user: User) -> None:
    Skip.objects.filter(user=user).delete()

"""The order of review: urgent, then due or overdue, then legal priority, then oldest."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from petitions.intake.models import Alert, Petition, PetitionQuerySet, State
from petitions.intake.models.petition import DUE_SOON
from petitions.office.models import User
from petitions.review import claims
from petitions.review.models import Skip

SKIP_FOR = timedelta(hours=8)


def waiting_for(user: User) -> PetitionQuerySet:
    return Petition.objects.answered_for_by(user).filter(state__in=[State.WAITING, State.CONFIRMING])


def skipped_by(user: User) -> PetitionQuerySet:
    return waiting_for(user).filter(pk__in=skips(user))


def claim_next(user: User) -> Petition | None:
    while petition := _first(user):
        if claims.claim(user, petition):
            claims.release(user, keep=petition.pk)
            return petition
    return None


def _first(user: User) -> Petition | None:
    # A query a tier, because each of these can be read off an index and their combined order cannot.
    free = Petition.objects.answered_for_by(user).filter(claims.free_for(user)).exclude(pk__in=skips(user))
    waiting = free.filter(state=State.WAITING)
    foremost = waiting.order_by("-urgent", "-priority", "received", "pk").first()
    if foremost and foremost.urgent:
        return foremost
    return (
        free.filter(state=State.CONFIRMING).order_by("due", "pk").first()
        or waiting.filter(due__lte=timezone.localdate() + DUE_SOON).order_by("due", "pk").first()
        or foremost
    )


def skips(user: User) -> QuerySet[Skip, Any]:
    """The ids of the petitions that a person has put off. An alert since then brings one back."""
    alerted = Alert.objects.filter(petition=OuterRef("petition"), created__gt=OuterRef("until") - SKIP_FOR)
    return Skip.objects.filter(~Exists(alerted), user=user, until__gt=timezone.now()).values("petition")


@transaction.atomic
def skip(user: User, petition_id: int) -> None:
    petition = Petition.objects.answered_for_by(user).lock(petition_id)
    Skip.objects.update_or_create(user=user, petition=petition, defaults={"until": timezone.now() + SKIP_FOR})
    claims.release(user)


def unskip(user: User) -> None:
    Skip.objects.filter(user=user).delete()

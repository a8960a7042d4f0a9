"""A claim keeps a petition for one reviewer, for a few minutes. This is the only writer of `claimed_*`."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.compiled import compiled
from petitions.lib.errors import Conflict
from petitions.office import audit
from petitions.office.models import Office, User
from petitions.records import history
from petitions.records.models import Petition
from petitions.records.states import TO_REVIEW

TAKEN_OVER = audit.action("petition.taken_over", _("Took over the review"))


def free_for(user: User) -> Q:
    return free_at(user.pk, timezone.now())


def free_at(user_id: int, now: datetime) -> Q:
    return Q(claimed_by=None) | Q(claimed_by=user_id) | Q(claimed_until__lte=now)


def holder(petition: Petition) -> User | None:
    held = petition.claimed_until is not None and petition.claimed_until > timezone.now()
    return petition.claimed_by if held else None


def require_free(user: User, petition: Petition) -> None:
    if petition.claimed_by_id != user.pk and (other := holder(petition)):
        raise Conflict(gettext("%(who)s is reviewing %(protocol)s now.") % {"who": other, "protocol": petition})


def claim(user: User, petition: Petition) -> bool:
    """Take or renew the claim in one conditional UPDATE, so that of two reviewers exactly one gets it."""
    until = timezone.now() + timedelta(minutes=_claim_minutes()[0])
    unchanged = Petition.objects.filter(pk=petition.pk, revision=petition.revision)
    if not unchanged.filter(free_for(user)).update(claimed_by=user, claimed_until=until):
        return False
    petition.claimed_by, petition.claimed_until = user, until
    return True


def claim_next(user: User, first_free: Callable[[], Petition | None]) -> Petition | None:
    """Claim the head of a queue, retrying if another claims it first. It is audited as opened."""
    while petition := first_free():
        with transaction.atomic():
            if not claim(user, petition):
                continue
            audit.record(user, history.OPENED, petition.pk)
        # After the commit, or two people who each took the other's expired claim would deadlock.
        release(user, keep=petition.pk)
        return petition
    return None


def clear(petition: Petition) -> None:
    petition.change(claimed_by=None, claimed_until=None)


def release(user: User, *, keep: int | None = None) -> None:
    """Free everything that a person holds."""
    if others := set(_held_by(user.pk)) - {keep}:
        Petition.objects.filter(pk__in=others, claimed_by=user).update(claimed_by=None, claimed_until=None)


@compiled
def _held_by(user_id: int) -> QuerySet[Petition, int]:
    return Petition.objects.filter(claimed_by=user_id).values_list("pk", flat=True)


@compiled
def _claim_minutes() -> QuerySet[Office, int]:
    return Office.objects.values_list("claim_minutes", flat=True)


@transaction.atomic
def take_over(user: User, petition_id: int) -> None:
    petition = Petition.objects.decidable_by(user).lock(petition_id)
    other = holder(petition)
    if other and other != user and petition.state in TO_REVIEW:
        history.log(user, TAKEN_OVER, petition, people=[str(other)])
        clear(petition)
        claim(user, petition)

"""Who may read what. Every page, search, count, export and API call starts from `visible_to`."""

from typing import TYPE_CHECKING, Self

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.http import Http404
from django.utils import timezone

from petitions.lib import locks
from petitions.office.actors import OPERATOR, SYSTEM, Actor
from petitions.office.models import Role, User
from petitions.records.models.choices import OPEN, Identity, State

if TYPE_CHECKING:
    from petitions.records.models.petition import Petition


class PetitionQuerySet(QuerySet["Petition"]):
    def visible_to(self, actor: Actor) -> Self:
        if isinstance(actor, User):
            return self.filter(_readable(actor))
        return self if actor in (OPERATOR, SYSTEM) else self.none()

    def countable_by(self, user: User) -> Self:
        """What may go into a person's statistics and look-ups, which show no content."""
        return self.filter(Q(secret=False) | _readable(user))

    def decidable_by(self, user: User) -> Self:
        """What a prosecutor may decide: their units' petitions, and urgent ones alerted to them on duty."""
        if not user.has_role(Role.PROSECUTOR):
            return self.none()
        return self.filter(Q(unit__in=user.unit_ids) | _alerted(user))

    def open(self) -> Self:
        return self.filter(state__in=OPEN)

    def with_covered_text(self) -> Self:
        """Those that search cannot find by all of their words."""
        return self.exclude(identity=Identity.IDENTIFIED, covered=[])

    def as_exists(self) -> Exists:
        """A filter for rows whose `petition` is one of these. Unlike `petition__in`, it does not list them all."""
        return Exists(self.filter(pk=OuterRef("petition")))

    def lock(self, pk: int) -> Petition:
        """Fetch a petition and keep other writers off it until the transaction ends."""
        if (petition := self.lock_if_any(pk)) is None:
            raise Http404
        return petition

    def lock_if_any(self, pk: int) -> Petition | None:
        locks.share_configuration()
        return next(iter(self.select_for_update(of=["self"]).filter(pk=pk)), None)


def _readable(user: User) -> Q:
    if not user.has_role(Role.CLERK, Role.PROSECUTOR):
        return Q(pk__in=[])
    in_units = Q(unit__in=user.unit_ids) | Q(destination__in=user.unit_ids, state=State.FORWARDED)
    if user.is_prosecutor:
        return in_units | Q(registered_by=user) | _alerted(user)
    return (in_units & Q(secret=False)) | Q(registered_by=user)


def _alerted(user: User) -> Q:
    # In SQL because nearly every query carries it, and the ORM takes longer to build it than to run the rest.
    select = "SELECT petition_id FROM intake_alert WHERE user_id = %s"
    in_triage = RawSQL(f"{select} AND gives_access", [user.pk])
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    after_triage = RawSQL(f"{select} AND access_until > %s", [user.pk, now])
    return Q(urgent=True) & (Q(pk__in=in_triage, state__in=OPEN) | Q(pk__in=after_triage))

"""Who may read what. Every page, search, count, export and API call starts from `visible_to`."""

from collections.abc import Collection
from datetime import datetime, timedelta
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

RECEIPT_WITHIN = timedelta(minutes=15)


class PetitionQuerySet(QuerySet["Petition"]):
    def known_to(self, actor: Actor) -> Self:
        """All but those that are hidden from this person even as a number, as they are recused or named."""
        if isinstance(actor, User):
            return self.filter(_not_excluded(actor.pk))
        return self if actor in (OPERATOR, SYSTEM) else self.none()

    def visible_to(self, actor: Actor) -> Self:
        if isinstance(actor, User):
            return self.filter(_readable(actor), _not_excluded(actor.pk))
        return self.known_to(actor)

    def countable_by(self, user: User) -> Self:
        """What may go into a person's statistics and look-ups, which show no content."""
        return self.filter(Q(secret=False) | _readable(user), _not_excluded(user.pk))

    def decidable_by(self, user: User) -> Self:
        """What a prosecutor may decide: their units' petitions, and urgent ones alerted to them on duty."""
        if not user.has_role(Role.PROSECUTOR):
            return self.none()
        return self.filter(decidable(user.pk, user.unit_ids, timezone.now()))

    def receipt_for(self, user: User) -> Self:
        """Also what they have just typed: a citizen needs the receipt even of a complaint about the clerk."""
        just_typed = Q(registered_by=user, part_of=None, created__gt=timezone.now() - RECEIPT_WITHIN)
        return self.filter((_readable(user) & _not_excluded(user.pk)) | just_typed)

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
        _prepare_to_lock([pk])
        return next(iter(self.select_for_update(of=["self"]).filter(pk=pk)), None)

    def lock_each(self, ids: Collection[int]) -> dict[int, Petition]:
        _prepare_to_lock(ids)
        return {each.pk: each for each in self.filter(pk__in=ids).select_for_update(of=["self"]).order_by("pk")}


def _prepare_to_lock(ids: Collection[int]) -> None:
    """Take the locks that come before these petitions': the configuration's, and any linked petitions' by id.

    Secrecy, exclusions and covering spread from a part to its original, which it would be too late to lock then.
    """
    locks.share_configuration()
    if connection.vendor == "postgresql" and (linked := family(ids)) != set(ids):
        with connection.cursor() as cursor:
            cursor.execute("SELECT FROM intake_petition WHERE id = ANY(%s) ORDER BY id FOR UPDATE", [list(linked)])


def family(ids: Collection[int]) -> set[int]:
    """These ids, and those of every petition that a split links to them, withdrawn parts included."""
    if not ids:
        return set()
    listed = f"({', '.join(['%s'] * len(ids))})"
    links = "SELECT petition_id, original_id FROM intake_part"  # in SQL because every lock runs it
    with connection.cursor() as cursor:
        cursor.execute(f"{links} WHERE petition_id IN {listed} OR original_id IN {listed}", [*ids, *ids])
        found = set(ids).union(*cursor.fetchall())
    return found if found == set(ids) else family(found)


def _readable(user: User) -> Q:
    if not user.has_role(Role.CLERK, Role.PROSECUTOR):
        return Q(pk__in=[])
    return _within_reach(user.pk, user.unit_ids, timezone.now(), user.is_prosecutor)


def _within_reach(user_id: int, unit_ids: list[int], now: datetime, is_prosecutor: bool) -> Q:
    in_units = Q(unit__in=unit_ids) | Q(destination__in=unit_ids, state=State.FORWARDED)
    if is_prosecutor:
        return in_units | Q(registered_by=user_id) | _alerted(user_id, now)
    return (in_units & Q(secret=False)) | Q(registered_by=user_id)


def visible(user_id: int, unit_ids: list[int], now: datetime, *, is_prosecutor: bool) -> Q:
    """`visible_to` for a compiled query, whose caller has checked that the person is a clerk or a prosecutor."""
    return _within_reach(user_id, unit_ids, now, is_prosecutor) & _not_excluded(user_id)


def decidable(user_id: int, unit_ids: list[int], now: datetime) -> Q:
    """`decidable_by` for a compiled query, whose caller has checked the role."""
    return (Q(unit__in=unit_ids) | _alerted(user_id, now)) & _not_excluded(user_id)


# These two are in SQL because nearly every query carries them, and the ORM is slow to build subqueries.
def _not_excluded(user_id: int) -> Q:
    return ~Q(
        pk__in=RawSQL("SELECT petition_id FROM intake_exclusion WHERE user_id = %s AND NOT released", [user_id])
    )


def _alerted(user_id: int, now: datetime) -> Q:
    select = "SELECT petition_id FROM intake_alert WHERE user_id = %s"
    in_triage = RawSQL(f"{select} AND gives_access", [user_id])
    after_triage = RawSQL(
        f"{select} AND access_until > %s", [user_id, connection.ops.adapt_datetimefield_value(now)]
    )
    return Q(urgent=True) & (Q(pk__in=in_triage, state__in=OPEN) | Q(pk__in=after_triage))

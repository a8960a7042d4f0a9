"""Moving a unit's backlog to other units. Whoever orders it reads no petition, and chooses none singly."""

import random
from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.groups.models import Membership
from petitions.jobs.queues import LONG, enqueue, job
from petitions.lib import locks
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import Role, Unit, User
from petitions.office.staffing import has_decider
from petitions.records import exclusions
from petitions.records.models import Petition, PetitionQuerySet, State
from petitions.records.models.notes import MAX_NOTE
from petitions.routing import forwarding
from petitions.routing.models import Forwarding, Move, Reassignment

REASSIGNED = audit.action("backlog.reassigned", _("Reassigned a unit's backlog"))
UNDONE = audit.action("backlog.reassignment_undone", _("Undid the reassignment of a backlog"))

BATCH = 50  # petitions a transaction; the first batch is moved at once, and a worker moves the rest

_INCOMING = Q(state=State.FORWARDED, destination__outside=False)


def reassign(
    user: User,
    key: UUID,
    source: Unit,
    targets: Sequence[Unit],
    reason: str,
    *,
    held: bool = True,
    incoming: bool = True,
    only_overdue: bool = False,
) -> Reassignment:
    """Several targets share the petitions by draw. If the source is among them, it keeps its share."""
    user.require(Role.MANAGER)
    scope = {"held": held, "incoming": incoming, "only_overdue": only_overdue}
    with transaction.atomic():
        order, is_new = Reassignment.objects.get_or_create(
            key=key, defaults={"user": user, "source": source, "reason": reason.strip(), **scope}
        )
        if is_new:
            _require_valid(order, targets)
            order.targets.set(targets)
            audit.record(user, REASSIGNED, unit=source.name, units=[unit.name for unit in targets])
        elif (order.user, order.source, set(order.targets.all())) != (user, source, set(targets)):
            raise Conflict(gettext("This form was already sent. Open it again for another reassignment."))
    return _start(order)


def undo(user: User, reassignment_id: int) -> Reassignment:
    """Bring back the petitions on which nobody has acted since."""
    user.require(Role.MANAGER)
    with transaction.atomic():
        first = get_object_or_404(Reassignment.objects.select_for_update(), pk=reassignment_id, undoes=None)
        if not first.source.active:
            raise Refusal(gettext("This unit is no longer in use."))
        order, is_new = Reassignment.objects.get_or_create(
            undoes=first,
            defaults={"user": user, "source": first.source, "reason": gettext("Reassignment undone.")},
        )
        if is_new:
            Reassignment.objects.filter(pk=first.pk).update(finished=True)
            order.targets.set([first.source])
            audit.record(user, UNDONE, unit=first.source.name)
    return _start(order)


@job(LONG, every=30)
def continue_reassignments() -> None:
    for pk in Reassignment.objects.filter(finished=False).order_by("pk").values_list("pk", flat=True):
        locks.let_others_write()
        _move_batch(pk)


def _start(order: Reassignment) -> Reassignment:
    return order if order.finished else _move_batch(order.pk)


def _require_valid(order: Reassignment, targets: Sequence[Unit]) -> None:
    if not order.reason or len(order.reason) > MAX_NOTE:
        raise Refusal(gettext("Give a reason."))
    if not (order.held or order.incoming):
        raise Refusal(gettext("Choose which petitions to move."))
    if not set(targets) - {order.source}:
        raise Refusal(gettext("Choose at least one other unit."))
    for unit in targets:
        if unit.outside or not has_decider(unit):
            raise Refusal(gettext("%(unit)s has no prosecutor at work to take them.") % {"unit": unit})


@transaction.atomic
def _move_batch(reassignment_id: int) -> Reassignment:
    locks.share_configuration()
    order = Reassignment.objects.select_for_update().get(pk=reassignment_id)
    if order.finished:
        return order
    targets = list(order.targets.filter(active=True))
    ids = list(
        _covered_by(order).filter(pk__gt=order.done_up_to).order_by("pk").values_list("pk", flat=True)[:BATCH]
    )
    for petition in _covered_by(order).filter(pk__in=ids).select_for_update(of=["self"]).order_by("pk"):
        _move(order, petition, targets)
    order.done_up_to, order.finished = max(ids, default=order.done_up_to), len(ids) < BATCH
    order.save()
    if not order.finished:
        enqueue(continue_reassignments)
    return order


def _covered_by(order: Reassignment) -> PetitionQuerySet:
    petitions = Petition.objects.known_to(order.user).open()
    if order.undoes_id:
        return petitions.filter(moves__reassignment=order.undoes_id, moves__revision=F("revision"))
    scope = Q(pk__in=[])
    if order.held:
        scope |= Q(unit=order.source_id) & ~_INCOMING
    if order.incoming:
        scope |= Q(destination=order.source_id) & _INCOMING
    petitions = petitions.filter(scope, created__lte=order.created)
    return petitions.filter(due__lt=timezone.localdate(order.created)) if order.only_overdue else petitions


def _move(order: Reassignment, petition: Petition, targets: list[Unit]) -> None:
    holder = petition.unit_to_act
    allowed = [unit for unit in targets if unit == holder or _may_take(order.user, petition, unit)]
    group = Membership.objects.filter(petition=petition).values_list("group", flat=True).first()
    draw = random.Random(f"{order.key}:{group or -petition.pk}")  # the reports of one fact stay together
    if not allowed or (drawn := draw.choice(allowed)) == holder:
        return
    if holder.pk == petition.unit_id:
        forwarding.transfer(order.user, petition, drawn, order.reason)
    else:
        forwarding.recall(petition)
        among = allowed if len(allowed) > 1 else ()
        forwarding.send(order.user, petition, drawn, drawn_among=among, note=order.reason)
    Move.objects.create(reassignment=order, petition=petition, revision=petition.revision)


def _may_take(user: User, petition: Petition, unit: Unit) -> bool:
    if exclusions.is_restricted(petition) or not exclusions.may_go_to(petition, unit):
        return False
    # Sent to its own sender, a petition would stop its clock with nobody having received it.
    returned = petition.forwardings.filter(status=Forwarding.Status.RETURNED, destination=unit)
    if unit.pk == petition.unit_id or (petition.returns and returned.exists()):
        return False
    # A manager who is also a prosecutor must not open another unit's secret petitions to themselves.
    would_read = petition.secret and user.is_prosecutor and unit.pk in user.unit_ids
    return not would_read or Petition.objects.visible_to(user).filter(pk=petition.pk).exists()

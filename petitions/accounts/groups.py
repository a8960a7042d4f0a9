"""Which of the identity provider's groups give which roles and units."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from petitions.accounts import staff
from petitions.accounts.models import GroupGrant
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import Role, Unit, User

GRANTED = audit.action("user.group_granted", _("Gave access to a group"))
WITHDRAWN = audit.action("user.group_withdrawn", _("Withdrew a group's access"))


def access_of(groups: list[str]) -> dict[str, Any]:
    """The fields of an account whose owner is in these groups."""
    grants = GroupGrant.objects.filter(group__in=groups)
    roles = set(grants.values_list("role", flat=True))
    units = list(Unit.objects.filter(pk__in=grants.values("unit")))
    return {f"is_{role}": role in roles for role in Role} | {"units": units}


@staff.keeping_an_administrator()
def grant(actor: User, group: str, role: str, unit: Unit | None) -> None:
    actor.require(Role.ADMINISTRATOR)
    if not (role or unit):
        raise Refusal(_("Choose a role, a unit, or both."))
    added, is_new = GroupGrant.objects.get_or_create(group=group, role=role, unit=unit)
    if is_new:
        _record(actor, GRANTED, added)


@staff.keeping_an_administrator()
def withdraw(actor: User, grant_id: int) -> None:
    actor.require(Role.ADMINISTRATOR)
    if not (removed := GroupGrant.objects.filter(pk=grant_id).first()):
        raise Conflict(_("This access had already been withdrawn."))
    removed.delete()
    # Which groups have members is known only to the provider, so only a local account is a sure way back in.
    if removed.role == Role.ADMINISTRATOR and not staff.administrators().filter(staff.HAS_PASSWORD):
        raise Refusal(_("First make sure that an administrator can sign in with a password."))
    _record(actor, WITHDRAWN, removed)


def _record(actor: User, action: str, given: GroupGrant) -> None:
    audit.record(actor, action, group=given.group, role=given.role, unit=str(given.unit or ""))

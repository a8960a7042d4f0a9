"""Adding, changing and deactivating accounts."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from petitions.accounts import sessions
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import Actor
from petitions.office.models import Office, Role, Unit, User
from petitions.review import claims

CREATED = audit.action("user.created", _("Created an account"))
CHANGED = audit.action("user.changed", _("Changed an account"))
DEACTIVATED = audit.action("user.deactivated", _("Deactivated an account"))
REACTIVATED = audit.action("user.reactivated", _("Reactivated an account"))

HAS_PASSWORD = ~Q(password__startswith="!")


def administrators() -> QuerySet[User]:
    """Those who can get in today, which an invited person cannot until they have chosen a password."""
    return User.objects.people().filter(HAS_PASSWORD | Q(socialaccount__isnull=False), is_administrator=True)


@contextmanager
def keeping_an_administrator() -> Iterator[None]:
    """Changes to accounts go one at a time, so that two administrators cannot remove each other at once."""
    with transaction.atomic():
        Office.objects.select_for_update().get()
        had_one = administrators().exists()
        yield
        if had_one and not administrators().exists():
            raise Refusal(_("This would leave the office with no administrator who can sign in."))


@keeping_an_administrator()
def create(actor: Actor, *, password: str | None = None, units: Iterable[Unit] = (), **fields: Any) -> User:
    actor.require(Role.ADMINISTRATOR)
    user = User(**fields)
    _require_free_username(user)
    user.set_password(password)
    user.save()
    user.units.set(units)
    audit.record(actor, CREATED, **_access_of(user))
    return user


def change(actor: Actor, user_id: int, **fields: Any) -> User:
    actor.require(Role.ADMINISTRATOR)
    return _apply(actor, user_id, **fields)


def change_own(user: User, *, phone: str, absent_until: Any, substitute: User | None) -> User:
    return _apply(user, user.pk, phone=phone, absent_until=absent_until, substitute=substitute)


@keeping_an_administrator()
def set_active(actor: Actor, user_id: int, active: bool) -> bool:
    """Return whether it changed. No session or invitation from before comes back with a reactivated account."""
    actor.require(Role.ADMINISTRATOR)
    user = User.objects.get(pk=user_id)
    if user.is_active == active:
        return False
    user.is_active = active
    if not user.has_usable_password():
        user.set_unusable_password()  # a new random value, which cancels the password links
    user.save(update_fields=["is_active", "password"])
    sessions.end_all(user)
    claims.release(user)
    User.objects.filter(substitute=user).update(substitute=None)
    audit.record(actor, REACTIVATED if active else DEACTIVATED, person=user.username)
    return True


@keeping_an_administrator()
def _apply(actor: Actor, user_id: int, units: Iterable[Unit] | None = None, **fields: Any) -> User:
    user = User.objects.get(pk=user_id)
    changed = [name for name, value in fields.items() if getattr(user, name) != value]
    for name in changed:
        setattr(user, name, fields[name])
    _require_free_username(user)
    user.save(update_fields=changed)
    if units is not None and set(units) != set(user.units.all()):
        user.units.set(units)
        changed.append("units")
    if {"units", "is_prosecutor", "absent_until"}.intersection(changed):
        claims.release(user)
    if changed and not user.roles:
        sessions.end_all(user)
    if changed:
        audit.record(actor, CHANGED, fields=changed, **_access_of(user))
    return user


def _require_free_username(user: User) -> None:
    if User.objects.named(user.username).exclude(pk=user.pk).exists():
        raise Refusal(_("Another account already has this username."))


def _access_of(user: User) -> dict[str, Any]:
    access = {"person": user.username, "roles": user.roles, "units": [unit.name for unit in user.units.all()]}
    if user.absent_until:
        access |= {"absent_until": user.absent_until.isoformat(), "substitute": str(user.substitute or "")}
    return access

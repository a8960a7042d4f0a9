"""Issuing, finding and revoking tokens. Only their hashes are kept."""

import hashlib
import secrets
from datetime import date, datetime

from django.conf import settings
from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, When
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.api.models import Scope, Token
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import Role, User

ISSUED = audit.action("token.issued", _("Created an API token"))
REVOKED = audit.action("token.revoked", _("Revoked an API token"))

ROLES_FOR = {
    Scope.SUGGEST: tuple(Role),
    Scope.READ: (Role.CLERK, Role.PROSECUTOR),
    Scope.CREATE: (Role.CLERK, Role.PROSECUTOR),
    Scope.DECIDE: (Role.PROSECUTOR,),
    Scope.TRAIN: (Role.ADMINISTRATOR,),
}


def accounts_for(actor: User) -> QuerySet[User]:
    """Never another person's: an administrator could then read and decide in their name."""
    return User.objects.filter(Q(is_system=True) | Q(pk=actor.pk), is_active=True)


@transaction.atomic
def issue(actor: User, user: User, name: str, scopes: list[str], expires: date | None = None) -> str:
    """Return the token itself, which cannot be had again."""
    actor.require(Role.ADMINISTRATOR)
    if not accounts_for(actor).select_for_update().filter(pk=user.pk):
        raise Refusal(_("A token can be for you, or for a system account."))
    for scope in map(Scope, scopes):
        if not user.has_role(*ROLES_FOR[scope]):
            message = _("The roles of %(account)s do not allow this: %(scope)s.")
            raise Refusal(message % {"account": user, "scope": scope.label})
    if expires and expires < timezone.localdate():
        raise Refusal(_("That date has already passed."))
    if any(token.works for token in Token.objects.filter(user=user, name=name)):  # such as a form sent twice
        raise Conflict(_("This account already has a token with this name. Revoke it, or use another name."))
    secret = f"triagem_{secrets.token_hex(24)}"
    token = Token.objects.create(
        user=user, name=name, scopes=scopes, expires=expires, digest=_digest(secret), ending=secret[-4:]
    )
    audit.record(actor, ISSUED, subject=name, token=token.pk, person=user.username, scopes=scopes)
    return secret


@transaction.atomic
def revoke(actor: User, token_id: int) -> None:
    actor.require(Role.ADMINISTRATOR)
    token = get_object_or_404(Token, pk=token_id)
    if Token.objects.filter(pk=token.pk, revoked=False).update(revoked=True):
        audit.record(actor, REVOKED, subject=token.name, token=token.pk, person=token.user.username)


def revoke_all(actor: User, user_id: int) -> None:
    for token in Token.objects.filter(user=user_id, revoked=False):
        revoke(actor, token.pk)


def find(secret: str) -> Token | None:
    token = Token.objects.select_related("user").filter(digest=_digest(secret)).first()
    return token if token and token.works else None


def count_use(token: Token, now: datetime) -> bool:
    """Return whether the minute's limit allows it. Being one UPDATE, it holds across processes."""
    this_minute = Q(last_used__gte=now.replace(second=0, microsecond=0))
    allowed = Token.objects.filter(~this_minute | Q(uses__lt=settings.API_RATE_LIMIT), pk=token.pk)
    return bool(allowed.update(uses=Case(When(this_minute, then=F("uses") + 1), default=1), last_used=now))


def _digest(secret: str) -> str:
    # A token is random, so it needs neither a salt nor a slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()

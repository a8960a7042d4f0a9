"""Signing in through the office's OpenID Connect provider, whose groups give the roles and units."""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.mfa.models import Authenticator
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.accounts import passwords, staff
from petitions.accounts.models import GroupGrant
from petitions.office import audit
from petitions.office.errors import Refusal
from petitions.office.models import Role, Unit, User

PROVIDER = "oidc"
FAILED = _("Single sign-on did not work. Try again, or tell an administrator.")

LINKED = audit.action("user.linked", _("Moved the account to single sign-on"))
GRANTED = audit.action("user.group_granted", _("Gave access to a group"))
WITHDRAWN = audit.action("user.group_withdrawn", _("Withdrew a group's access"))

logger = logging.getLogger(__name__)


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        # Our pages only ever sign in: a provider's identity is never attached to whoever has a session.
        sociallogin.state["process"] = "login"
        try:
            sociallogin.user = _account_for(sociallogin)
        except Refusal as refusal:
            _turn_back(request, str(refusal))
        if not sociallogin.user.roles:
            _turn_back(request, gettext("None of your groups gives a role in Triagem. Ask an administrator."))

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, **others: Any
    ) -> NoReturn:
        logger.warning("Single sign-on failed: %s", exception or error)
        _turn_back(request, str(FAILED))


def _turn_back(request: HttpRequest, reason: str) -> NoReturn:
    messages.error(request, reason)
    raise ImmediateHttpResponse(redirect("account_login"))


@staff.keeping_an_administrator()
def _account_for(login: SocialLogin) -> User:
    """Bring the account in line with the provider. Someone new who gets no role is returned unsaved."""
    claims = login.account.extra_data.get("id_token", {}) | login.account.extra_data.get("userinfo", {})
    username = str(claims.get("preferred_username") or claims["sub"])[:150]
    person: dict[str, Any] = {
        "name": str(claims.get("name") or username)[:200],
        "email": str(claims.get("email") or "")[:254],
    }
    access = _access_of(claims.get(settings.OIDC_GROUPS_CLAIM) or [])
    if login.is_existing:
        return staff.change(None, login.user.pk, **person, **access)
    if not any(access[f"is_{role}"] for role in Role):
        return User()
    if namesake := User.objects.named(username).first():
        _take_over(namesake, person["email"] if claims.get("email_verified") is True else "")
        user = staff.change(None, namesake.pk, **person, **access)
    else:
        user = staff.create(None, username=username, **access | person)
    login.account.user = user
    login.account.save()
    return user


def _access_of(groups: list[str] | str) -> dict[str, Any]:
    grants = GroupGrant.objects.filter(group__in=[groups] if isinstance(groups, str) else groups)
    roles = set(grants.values_list("role", flat=True))
    units = list(Unit.objects.filter(pk__in=grants.values("unit")))
    return {f"is_{role}": role in roles for role in Role} | {"units": units}


def _take_over(user: User, verified_email: str) -> None:
    """A local account keeps its history under single sign-on, if its name and its e-mail both match."""
    if not verified_email or not passwords.local_people().filter(pk=user.pk, email__iexact=verified_email):
        message = gettext(
            "Another account is already called %(username)s. If it is yours, ask an administrator to give it "
            "your institutional e-mail address."
        )
        raise Refusal(message % {"username": user.username})
    user.set_unusable_password()
    user.save(update_fields=["password"])
    Authenticator.objects.filter(user=user).delete()
    audit.record(user, LINKED, person=user.username)


@staff.keeping_an_administrator()
def grant(actor: User, group: str, role: str, unit: Unit | None) -> None:
    actor.require(Role.ADMINISTRATOR)
    if not (role or unit):
        raise Refusal(gettext("Choose a role, a unit, or both."))
    added, is_new = GroupGrant.objects.get_or_create(group=group, role=role, unit=unit)
    if is_new:
        _record(actor, GRANTED, added)


@staff.keeping_an_administrator()
def withdraw(actor: User, grant_id: int) -> None:
    actor.require(Role.ADMINISTRATOR)
    removed = get_object_or_404(GroupGrant, pk=grant_id)
    removed.delete()
    # Which groups have members is known only to the provider, so only a local account is a sure way back in.
    if removed.role == Role.ADMINISTRATOR and not staff.administrators().filter(staff.HAS_PASSWORD):
        raise Refusal(gettext("First make sure that an administrator can sign in with a password."))
    _record(actor, WITHDRAWN, removed)


def _record(actor: User, action: str, given: GroupGrant) -> None:
    audit.record(actor, action, group=given.group, role=given.role, unit=str(given.unit or ""))

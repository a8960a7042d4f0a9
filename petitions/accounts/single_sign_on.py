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
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.accounts import groups, passwords, staff
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import SYSTEM
from petitions.office.models import Role, User

PROVIDER = "oidc"
FAILED = _("Single sign-on did not work. Try again, or tell an administrator.")

LINKED = audit.action("user.linked", _("Moved the account to single sign-on"))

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
    access = groups.access_of(claims.get(settings.OIDC_GROUPS_CLAIM) or [])
    if login.is_existing:
        return staff.change(SYSTEM, login.user.pk, **person, **access)
    if not any(access[f"is_{role}"] for role in Role):
        return User()
    if namesake := User.objects.named(username).first():
        _take_over(namesake, person["email"] if claims.get("email_verified") is True else "")
        user = staff.change(SYSTEM, namesake.pk, **person, **access)
    else:
        user = staff.create(SYSTEM, username=username, **access | person)
    login.account.user = user
    login.account.save()
    return user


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

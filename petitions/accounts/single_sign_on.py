"""Signing in through the office's OpenID Connect provider, whose groups give the roles and units."""

import logging
import secrets
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.mfa.models import Authenticator
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.accounts import entra, groups, passwords, staff
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import SYSTEM
from petitions.office.models import Role, User

PROVIDER = "oidc"
# Signing out puts the ID token in a redirect, as an optional hint. nginx takes 4 KB of headers by default.
MAX_ID_TOKEN_HINT = 2500

LINKED = audit.action("user.linked", _("Moved the account to single sign-on"))

logger = logging.getLogger(__name__)


def redirect_to_provider(request: HttpRequest, next_url: str | None) -> HttpResponse:
    """allauth sends no nonce by itself."""
    nonce = {"nonce": secrets.token_urlsafe()}
    provider = get_adapter().get_provider(request, PROVIDER)
    try:
        return provider.redirect(request, "login", next_url, data=nonce, auth_params=dict(nonce))
    except ImmediateHttpResponse as failure:
        return failure.response


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        id_token, userinfo = (sociallogin.account.extra_data.get(part, {}) for part in ("id_token", "userinfo"))
        if sociallogin.state.get("data") != {"nonce": id_token.get("nonce")}:
            raise OAuth2Error("The ID token answers another request")
        if len(sociallogin.state["id_token"]) > MAX_ID_TOKEN_HINT:
            del sociallogin.state["id_token"]
        claims = id_token | userinfo
        try:
            access = groups.access_of(_groups(request, sociallogin, claims))
            sociallogin.user = _account_for(sociallogin, claims, access, signed_in=request.user.pk)
        except Refusal as refusal:
            _refuse(request, str(refusal))
        if not sociallogin.user.roles:
            if sociallogin.user == request.user:
                logout(request)  # its session has just been deleted, and could not be saved
            _refuse(request, gettext("None of your groups gives a role in Triagem. Ask an administrator."))

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, **others: Any
    ) -> NoReturn:
        logger.warning("Single sign-on failed: %s", exception or error)
        _refuse(request, gettext("Single sign-on did not work. Try again, or tell an administrator."))


def _refuse(request: HttpRequest, reason: str) -> NoReturn:
    messages.error(request, reason)
    raise ImmediateHttpResponse(redirect("account_login"))


def _groups(request: HttpRequest, login: SocialLogin, claims: dict[str, Any]) -> list[str]:
    if entra.has_overage(claims):
        return entra.fetch_groups(login.provider.get_oauth2_adapter(request).profile_url, login.token.token)
    sent = claims.get(settings.OIDC_GROUPS_CLAIM) or []
    return [sent] if isinstance(sent, str) else sent


@staff.keeping_an_administrator()
def _account_for(
    login: SocialLogin, claims: dict[str, Any], access: dict[str, Any], signed_in: int | None
) -> User:
    """Bring the account in line with the provider. Someone new who gets no role is returned unsaved."""
    username = str(claims.get("preferred_username") or claims["sub"])[:150]
    fields: dict[str, Any] = access | {"name": str(claims.get("name") or username)[:200]}
    if email := claims.get("email"):  # Entra ID may send none, and alerts still need the one on record
        fields["email"] = str(email)[:254]
    if login.is_existing:
        return staff.change(SYSTEM, login.user.pk, **fields)
    if not any(access[f"is_{role}"] for role in Role):
        return User()
    if local := _local_account(username, claims, signed_in):
        _drop_password(local)
        user = staff.change(SYSTEM, local.pk, **fields)
    else:
        user = staff.create(SYSTEM, username=username, **fields)
    login.account.user = user
    login.account.save()
    return user


def _local_account(username: str, claims: dict[str, Any], signed_in: int | None) -> User | None:
    """The person's existing account. A name only suggests it: a session or a verified address proves it."""
    # Entra ID's usernames are addresses: caio@mp.example is likely the local "caio".
    same_name = Q(username__iexact=username) | Q(username__iexact=username.partition("@")[0])
    local = User.objects.filter(socialaccount=None, is_system=False)
    likely = local.filter(same_name | Q(email__iexact=username)) | User.objects.named(username)
    movable = passwords.local_people().filter(pk__in=likely)
    if signed_in:
        if own := movable.filter(pk=signed_in).first():
            return own
        message = gettext(
            "The institutional account is called %(username)s, which is neither your username nor your e-mail "
            "here. If it is yours, ask an administrator to correct one of them."
        )
        raise Refusal(message % {"username": username})
    # `xms_edov` is Entra ID's claim for a verified address.
    verified = claims.get("email") and True in (claims.get("email_verified"), claims.get("xms_edov"))
    if verified and (own := movable.filter(same_name, email__iexact=claims["email"]).first()):
        return own
    if other := likely.first():
        message = gettext(
            "Another account is already called %(username)s. If it is yours, sign in with its password and choose "
            "“Move to the institutional account” in your profile. If not, tell an administrator."
        )
        raise Refusal(message % {"username": other.username})
    return None


def _drop_password(user: User) -> None:
    user.set_unusable_password()
    user.save(update_fields=["password"])
    Authenticator.objects.filter(user=user).delete()
    audit.record(user, LINKED, person=user.username)

"""DRF's authentication, permission and throttle classes: a token, its scope, and its rate limit."""

from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions, permissions, throttling
from rest_framework.request import Request

from petitions.api import tokens
from petitions.api.models import Scope, Token
from petitions.office.models import User


class TokenRequest(Request):
    user: User
    auth: Token


class BearerToken(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if token := tokens.find(key):
            return token.user, token
        raise exceptions.AuthenticationFailed(_("This token is unknown, revoked or expired."))


def scope_of(view: Any) -> Scope | None:
    """A view names the scope of each action in `scopes`. None means that any token will do."""
    return view.scopes[view.action] if view.action in view.action_map.values() else None


class HasScope(permissions.BasePermission):
    def has_permission(self, request: Any, view: Any) -> bool:
        if request.auth is None:
            return False
        scope = scope_of(view)
        if scope and scope not in request.auth.scopes:
            raise exceptions.PermissionDenied(_("This token lacks the scope “%(scope)s”.") % {"scope": scope})
        return request.user.has_role(*tokens.ROLES_FOR[scope or Scope.SUGGEST])


class RateLimit(throttling.BaseThrottle):
    def allow_request(self, request: Any, view: Any) -> bool:
        return tokens.count_use(request.auth, timezone.now())

    def wait(self) -> int:
        return 60 - timezone.now().second

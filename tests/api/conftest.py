import pytest
from rest_framework.test import APIClient

from petitions.api import tokens
from petitions.api.models import Scope
from petitions.office.models import Role


class Api(APIClient):
    default_format = "json"

    def generic(self, method, path, *args, **kwargs):
        return super().generic(method, path if path.startswith("http") else f"/api/v1/{path}", *args, **kwargs)


@pytest.fixture
def api_for(make_user, administrator):
    """A client for a new system account, whose token has every scope that its roles allow."""

    def connect(*roles, scopes=None, **fields):
        account = make_user(*roles, is_system=True, **fields)
        scopes = scopes or [scope for scope in Scope if account.has_role(*tokens.ROLES_FOR[scope])]
        secret = tokens.issue(administrator, account, "SAJ", scopes)
        client = Api(headers={"Authorization": f"Bearer {secret}"})
        client.account, client.secret = account, secret
        return client

    return connect


@pytest.fixture
def api(api_for):
    return api_for(Role.CLERK, Role.PROSECUTOR)

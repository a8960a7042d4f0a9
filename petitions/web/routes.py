"""What the `urls.py` modules build their routes with."""

from typing import Any

from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from petitions.office.models import Role
from petitions.web.permissions import View, roles_required


def post(route: str, view: View, kwargs: dict[str, Any] | None = None, *, name: str) -> URLPattern:
    return path(route, require_POST(view), kwargs or {}, name)


def for_roles(roles: tuple[Role, ...], *pages: URLPattern) -> list[URLPattern]:
    guard = roles_required(*roles)
    return [URLPattern(page.pattern, guard(page.callback), page.default_args, page.name) for page in pages]

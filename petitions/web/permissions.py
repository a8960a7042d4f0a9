"""Groups of roles, and the guard that `urls.py` puts on their pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django_htmx.middleware import HtmxDetails

from petitions.office.models import Role, User

View = Callable[..., HttpResponseBase]

READERS = (Role.CLERK, Role.PROSECUTOR)
MANAGEMENT = (Role.MANAGER, Role.ADMINISTRATOR)
OVERSEERS = (Role.PROSECUTOR, *MANAGEMENT)


class StaffRequest(HttpRequest):
    user: User
    htmx: HtmxDetails


def roles_required(*roles: Role) -> Callable[[View], View]:
    def decorator(view: View) -> View:
        @wraps(view)
        def wrapper(request: StaffRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            request.user.require(*roles)
            return view(request, *args, **kwargs)

        wrapper.roles = roles  # type: ignore[attr-defined]
        return wrapper

    return decorator

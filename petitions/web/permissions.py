"""Which roles reach a page. Which petitions they see there is up to `PetitionQuerySet.visible_to`."""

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

        return wrapper

    return decorator

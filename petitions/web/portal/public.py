"""What every page for citizens has in common."""

from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from petitions.lib.errors import Refusal
from petitions.web.permissions import View
from petitions.web.portal import uploads


def public(view: View) -> View:
    """Open a view to anyone, on the public host too.

    Such a view must not use the session or set a cookie, which would stay on a shared device. With no cookie
    there is no authority for another site to borrow, so it needs no CSRF token, and its forms never expire.
    """

    @wraps(view)
    def wrapper(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            uploads.skip_if_too_large(request)
            return view(request, *args, **kwargs)
        except Http404:
            return not_found(request)
        except Refusal as refusal:
            return problem(request, _("That could not be done"), str(refusal), 409)
        except RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent:
            reason = _("Nothing was sent, because it is past the limits. Send a shorter text or fewer files.")
            return problem(request, _("That could not be done"), reason, 413)

    wrapper.is_public = True  # type: ignore[attr-defined]
    return login_not_required(csrf_exempt(wrapper))


def not_found(request: HttpRequest) -> HttpResponse:
    return problem(request, _("Not found"), _("This page does not exist. Check the address."), 404)


def problem(request: HttpRequest, title: str, reason: str, status: int, **context: Any) -> HttpResponse:
    return render(request, "portal/problem.html", {"title": title, "reason": reason, **context}, status=status)

from urllib.parse import parse_qs, urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render, resolve_url
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from petitions.lib.errors import Refusal
from petitions.web.permissions import StaffRequest


class LanguageCookieMiddleware(MiddlewareMixin):
    """Portuguese unless the person chose otherwise: an office's browsers are often installed in English."""

    def process_request(self, request: HttpRequest) -> None:
        chosen = request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME)
        translation.activate(chosen if chosen in dict(settings.LANGUAGES) else settings.LANGUAGE_CODE)


class PageMiddleware(MiddlewareMixin):
    """Turns a Refusal into a message, and a redirect of an htmx request into one of the whole page."""

    def process_response(self, request: StaffRequest, response: HttpResponse) -> HttpResponse:
        if request.htmx and response.status_code == 403 and not request.user.is_authenticated:
            response = redirect_to_login("/")  # the CSRF cookie went with the session's
        if response.status_code != 302:
            return response
        target = urlsplit(response["Location"])
        expired = target.path == resolve_url(settings.LOGIN_URL) and "next" in parse_qs(target.query)
        # After signing in, come back to the page, and not to a fragment or to where its form posts.
        if expired and request.htmx:
            response = redirect_to_login(request.htmx.current_url_abs_path or "/")
        elif expired and request.method == "POST" and (origin := referring_page(request)):
            response = redirect_to_login(origin)
        if not request.htmx:
            return response
        # The status tells draft.js that the form was not stored.
        redirected = HttpResponseClientRedirect(response["Location"], status=401 if expired else 200)
        redirected.cookies = response.cookies
        return redirected

    def process_exception(self, request: StaffRequest, error: Exception) -> HttpResponse | None:
        if request.htmx and isinstance(error, Http404):
            return _toast(_("This is no longer within your reach: someone may have moved or recalled it."), 404)
        if not isinstance(error, Refusal):
            return None
        if request.htmx:
            return _toast(str(error), 409)
        if request.method == "POST" and (origin := referring_page(request)):
            messages.error(request, str(error))
            return redirect(origin)
        return render(request, "refused.html", {"reason": error}, status=409)


def _toast(message: str, status: int) -> HttpResponse:
    return HttpResponse(message, content_type="text/plain; charset=utf-8", status=status)


def referring_page(request: HttpRequest) -> str | None:
    origin = request.headers.get("Referer")
    return origin if url_has_allowed_host_and_scheme(origin, request.get_host()) else None

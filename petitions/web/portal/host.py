"""On the public host name, only the pages for citizens exist."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect
from django.urls import is_valid_path
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin

from petitions.web.portal.public import not_found


class PublicHostMiddleware(MiddlewareMixin):
    """It comes first, because other middleware redirects to the staff's host, or shows which paths exist."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if not _is_public_host(request):
            return None
        if settings.SECURE_SSL_REDIRECT and not request.is_secure():
            return redirect(settings.TRIAGEM_PUBLIC_URL + request.get_full_path(), permanent=True)
        path = request.path_info
        if path == "/":
            return redirect("portal_form")
        match = is_valid_path(path) or is_valid_path(f"{path}/")
        if path.startswith(settings.STATIC_URL) or (match and getattr(match.func, "is_public", False)):
            return None
        return _not_found(request)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        is_missing_file = response.status_code == 404 and request.path_info.startswith(settings.STATIC_URL)
        return _not_found(request) if is_missing_file and _is_public_host(request) else response


def _not_found(request: HttpRequest) -> HttpResponse:
    """The other middleware does not see it, so it gets its language and its caching here."""
    with translation.override(settings.LANGUAGE_CODE):
        response = not_found(request)
    response["Cache-Control"] = "no-store"
    return response


def _is_public_host(request: HttpRequest) -> bool:
    if settings.TRIAGEM_PUBLIC_URL == settings.TRIAGEM_URL:
        return False
    public = split_domain_port(urlsplit(settings.TRIAGEM_PUBLIC_URL).netloc)[0]
    return split_domain_port(request.get_host())[0] == public

"""Language and theme. They are cookies, so that they also hold on the sign-in page."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from petitions.web.middleware import referring_page
from petitions.web.navigation import THEMES

YEAR = 365 * 24 * 3600


@login_not_required
def choose(request: HttpRequest) -> HttpResponse:
    response = redirect(referring_page(request) or "home")
    for field, cookie, options in (
        ("language", settings.LANGUAGE_COOKIE_NAME, dict(settings.LANGUAGES)),
        ("theme", "theme", THEMES),
    ):
        if (value := request.POST.get(field, "")) in options:
            response.set_cookie(cookie, value, max_age=YEAR, samesite="Lax")
    return response

"""The public form."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from petitions.web.portal.public import problem


def report(request: HttpRequest) -> HttpResponse:
    return problem(request, _("This form is not available"), _("Come to the office, or call it."), 404)

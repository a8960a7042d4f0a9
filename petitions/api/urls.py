from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import path, re_path
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from django.views.generic import TemplateView
from drf_spectacular.generators import SchemaGenerator
from rest_framework.routers import SimpleRouter

from petitions.api import answers, attachments, decisions, errors, learning, office, petitions, suggestions

app_name = "api"

router = SimpleRouter(use_regex_path=False)
router.register("suggestions", suggestions.Suggestions, "suggestion")
router.register("petitions", petitions.Petitions, "petition")
router.register("petitions", decisions.Decisions, "decision")
router.register("petitions", answers.Answers, "answer")
router.register("petitions/<int:petition_id>/attachments", attachments.Attachments, "attachment")
router.register("areas", office.Areas, "area")
router.register("units", office.Units, "unit")
router.register("models", learning.Models, "model")
router.register("runs", learning.Runs, "run")


@cache
@translation.override("en")
def _openapi_document() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


# The document holds nothing of the office's, and whoever writes an integration may have no account.
@login_not_required
@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(_openapi_document())


urlpatterns = [
    *router.urls,
    path("schema/", schema, name="schema"),
    path("docs/", login_not_required(TemplateView.as_view(template_name="api/docs.html")), name="docs"),
    re_path("", login_not_required(csrf_exempt(errors.not_found))),
]

"""Every error has the same shape: a stable `code`, a `detail` for people, and `fields` where any are wrong."""

from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from petitions.lib.errors import Conflict, Refusal
from petitions.suggestions.live import Unavailable

REFUSALS = {Unavailable: (503, "unavailable"), Conflict: (409, "conflict"), Refusal: (422, "refused")}


class ErrorSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            "code": serializers.CharField(),
            "detail": serializers.CharField(),
            "fields": serializers.DictField(required=False, help_text="What is wrong with each field."),
        }


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    for kind, (status, code) in REFUSALS.items():
        if isinstance(error, kind):
            return Response({"code": code, "detail": str(error)}, status)
    match error:
        case RequestDataTooBig():
            limit = _("A request can have up to %(limit)s bytes.") % {
                "limit": settings.DATA_UPLOAD_MAX_MEMORY_SIZE
            }
            return Response({"code": "too_large", "detail": limit}, 413)
        case exceptions.ValidationError():
            return Response(
                {"code": "invalid", "detail": _("Some values are wrong."), "fields": error.detail}, 400
            )
        case Http404():
            error = exceptions.NotFound()
        case PermissionDenied():
            error = exceptions.PermissionDenied()
    if response := exception_handler(error, context):
        response.data["code"] = response.data["detail"].code
    return response


def not_found(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"code": "not_found", "detail": exceptions.NotFound.default_detail}, status=404)

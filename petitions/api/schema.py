"""What the OpenAPI description says of every operation."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse

from petitions.api.auth import scope_of
from petitions.api.errors import ErrorSerializer

ERRORS = {
    "400": "The request is malformed, or some values are wrong.",
    "401": "The token is missing, unknown, revoked or expired.",
    "403": "The token lacks the scope, or its account lacks the role.",
    "404": "It does not exist, or this account may not see it.",
    "429": "The token's rate limit was reached. See Retry-After.",
}
POST_ERRORS = {
    "409": "Someone else got there first.",
    "413": "The request is too large.",
    "415": "The body is not of the media type given here.",
    "422": "It cannot be done, and `detail` says why.",
}


class Schema(AutoSchema):
    def get_summary(self) -> str:
        return super().get_description().partition(".")[0]

    def get_description(self) -> str:  # type: ignore[override]
        scope = scope_of(self.view)
        return super().get_description() + (f"\n\nScope: `{scope}`." if scope else "")

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation: Any = super().get_operation(*args, **kwargs)
        for status, meaning in (ERRORS | (POST_ERRORS if self.method == "POST" else {})).items():
            error = OpenApiResponse(ErrorSerializer, meaning)
            operation["responses"][status] = self._get_response_for_code(error, status)
        return operation


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "petitions.api.auth.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}

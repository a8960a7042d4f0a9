"""Registering, reading and searching petitions, and following their changes."""

import re
from typing import cast

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from django_filters.rest_framework import DjangoFilterBackend
from django_filters.utils import translate_validation
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, pagination, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from petitions.api import feed, fields
from petitions.api.auth import TokenRequest
from petitions.api.models import Scope
from petitions.api.serializers import NewPetitionSerializer, PetitionSerializer, serialize_and_audit
from petitions.intake.registration import register
from petitions.office import audit
from petitions.records.filters import PetitionFilter
from petitions.records.models import Petition

FETCHED = audit.action("read.fetched", _("Read it through the API"))

PAGE_SIZE = 50
MAX_PAGE_SIZE = 200


class NewestFirst(pagination.CursorPagination):
    ordering = "-id"
    page_size = PAGE_SIZE
    max_page_size = MAX_PAGE_SIZE
    page_size_query_param = "limit"

    def decode_cursor(self, request: Request) -> pagination.Cursor | None:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position is not None and not re.fullmatch(r"[0-9]{1,18}", str(cursor.position)):
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor


class ChangesQuerySerializer(serializers.Serializer):
    cursor = serializers.IntegerField(default=0, min_value=0, max_value=2**53, help_text="From the last answer.")
    since = fields.BoundedDateTimeField(required=False, help_text="Leave out petitions last changed before this.")
    limit = serializers.IntegerField(default=PAGE_SIZE, min_value=1, max_value=MAX_PAGE_SIZE)


class ChangesSerializer(serializers.Serializer):
    results = PetitionSerializer(many=True, help_text="Each as it is now.")
    gone = serializers.ListField(
        child=serializers.IntegerField(), help_text="Ids that this account has seen, and may no longer read."
    )
    cursor = serializers.IntegerField(help_text="Keep it, and send it with the next request.")
    more = serializers.BooleanField(help_text="Whether to ask again at once.")


class RegisteredSerializer(serializers.ModelSerializer):
    protocol = serializers.CharField()

    class Meta:
        model = Petition
        fields = ("id", "protocol", "external_id", "revision", "state", "unit", "due", "urgent", "secret")
        read_only_fields = fields


class Petitions(viewsets.GenericViewSet):
    queryset = Petition.objects.none()
    serializer_class = PetitionSerializer
    filter_backends = [DjangoFilterBackend]
    filterset_class = PetitionFilter
    pagination_class = NewestFirst
    lookup_value_converter = "int"
    scopes = {"list": Scope.READ, "retrieve": Scope.READ, "changes": Scope.READ, "create": Scope.CREATE}
    request: TokenRequest

    def get_queryset(self) -> QuerySet[Petition]:
        return Petition.objects.visible_to(self.request.user)

    def list(self, request: TokenRequest) -> Response:
        """Search and filter, newest first. `q` takes words, a protocol, an external id, a name or a CPF."""
        filterset = PetitionFilter(request.query_params, self.get_queryset())
        if not filterset.is_valid():
            raise translate_validation(filterset.errors)
        paginator = cast(NewestFirst, self.paginator)
        needed = (paginator.get_page_size(request) or PAGE_SIZE) + 1
        found = filterset.qs if paginator.decode_cursor(request) else filterset.first(needed, by_date=False)
        page = self.paginate_queryset(found)
        return self.get_paginated_response(serialize_and_audit(request, page or [], FETCHED))

    def retrieve(self, request: TokenRequest, pk: int) -> Response:
        """Read one petition."""
        return Response(serialize_and_audit(request, [self.get_object()], FETCHED)[0])

    @extend_schema(request=NewPetitionSerializer, responses={201: RegisteredSerializer, 200: RegisteredSerializer})
    def create(self, request: TokenRequest) -> Response:
        """Register a petition. The same `external_id` and text again answers 200, with the first one."""
        petition, is_new = register(
            request.user, Petition(**fields.validated(NewPetitionSerializer, request.data))
        )
        return Response(RegisteredSerializer(petition).data, 201 if is_new else 200)

    @extend_schema(parameters=[ChangesQuerySerializer], responses=ChangesSerializer)
    @action(detail=False)
    def changes(self, request: TokenRequest) -> Response:
        """Petitions that are new or have changed since the cursor."""
        found = feed.changes_for(request.user, **fields.validated(ChangesQuerySerializer, request.query_params))
        return Response(vars(found) | {"results": serialize_and_audit(request, found.results, FETCHED)})

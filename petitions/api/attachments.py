"""A petition's files."""

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, viewsets
from rest_framework.response import Response

from petitions.api import fields
from petitions.api.auth import TokenRequest
from petitions.api.models import Scope
from petitions.intake import attachments
from petitions.lib.filetypes import Kind
from petitions.office import audit
from petitions.records import history
from petitions.records.models import Attachment, Petition


class UploadSerializer(serializers.Serializer):
    file = serializers.FileField()


class AttachmentSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="label", help_text="Only a number while any of the account is covered.")
    file_type = serializers.ChoiceField(Kind.choices, source="kind")
    problems = serializers.ListField(child=serializers.CharField(), help_text="What was not read, and why.")

    class Meta:
        model = Attachment
        fields = (
            "id",
            "name",
            "file_type",
            "size",
            "created",
            "removed",
            "reading",
            "scans",
            "scans_read",
            "problems",
        )
        read_only_fields = fields


class Attachments(viewsets.ViewSet):
    queryset = Attachment.objects.none()
    lookup_value_converter = "int"
    parser_classes = [parsers.MultiPartParser]
    scopes = {"list": Scope.READ, "retrieve": Scope.READ, "create": Scope.CREATE}

    @extend_schema(responses=AttachmentSerializer(many=True))
    def list(self, request: TokenRequest, petition_id: int) -> Response:
        """List a petition's files, and how far each has been read."""
        visible = Petition.objects.visible_to(request.user).prefetch_related("attachments")
        files = get_object_or_404(visible, pk=petition_id).attachments.all()
        audit.record(request.user, history.LISTED, petition_id)
        return Response(AttachmentSerializer(sorted(files, key=lambda each: each.pk), many=True).data)

    @extend_schema(request=UploadSerializer, responses={201: AttachmentSerializer, 200: AttachmentSerializer})
    def create(self, request: TokenRequest, petition_id: int) -> Response:
        """Attach a file, which a worker then reads. Sending it again answers 200, with the first."""
        file = fields.validated(UploadSerializer, request.data)["file"]
        [(attachment, is_new)] = attachments.attach(request.user, petition_id, [file])
        return Response(AttachmentSerializer(attachment).data, 201 if is_new else 200)

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def retrieve(self, request: TokenRequest, petition_id: int, pk: int) -> FileResponse:
        """Download a file as it came. Those of withheld and anonymous petitioners are guarded as on pages."""
        get_object_or_404(Attachment, pk=pk, petition__in=Petition.objects.filter(pk=petition_id))
        return attachments.download(request.user, pk)

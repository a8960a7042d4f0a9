"""Model versions, and retraining."""

from django.db.models import Exists, OuterRef
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.response import Response

from petitions.api.auth import TokenRequest
from petitions.api.models import Scope
from petitions.api.petitions import NewestFirst
from petitions.learning import runs
from petitions.learning.evaluation import summaries
from petitions.learning.models import Report, Run
from petitions.suggestions.models import ModelVersion, Serving


class CountsBySource(serializers.DictField):
    child = serializers.IntegerField()

    def to_representation(self, value: dict[str, int]) -> dict[str, int]:
        return summaries.by_source(value)


class ReportSerializer(serializers.ModelSerializer):
    learned_from = CountsBySource(help_text="Petitions, by their label's source.")
    tested_on = CountsBySource(help_text="Held-out petitions, likewise.")
    held_back = serializers.BooleanField(source="is_held_back", help_text="It did worse than the live model.")

    class Meta:
        model = Report
        fields = read_only_fields = ("accuracy", "learned_from", "tested_on", "held_back")


class VersionSerializer(serializers.ModelSerializer):
    serving = serializers.BooleanField(source="is_serving")
    labels = serializers.ListField(child=serializers.CharField())
    report = ReportSerializer(allow_null=True)

    class Meta:
        model = ModelVersion
        fields = read_only_fields = ("id", "created", "serving", "is_starter", "labels", "report")


class RunSerializer(serializers.ModelSerializer):
    percent = serializers.IntegerField()
    model = serializers.IntegerField(source="version_id", allow_null=True, help_text="The version that it made.")

    class Meta:
        model = Run
        fields = read_only_fields = ("id", "kind", "state", "percent", "created", "ended", "error", "model")


class Models(viewsets.ReadOnlyModelViewSet):
    """Model versions, with how each did on held-out petitions."""

    queryset = (
        ModelVersion.objects.select_related("report")
        .defer("report__details", "report__packed_ids")
        .annotate(is_serving=Exists(Serving.objects.filter(version=OuterRef("pk"), enabled=True)))
    )
    serializer_class = VersionSerializer
    pagination_class = NewestFirst
    lookup_value_converter = "int"
    scopes = {"list": None, "retrieve": None}


class Runs(viewsets.ReadOnlyModelViewSet):
    """Training runs and their progress."""

    queryset = Run.objects.all()
    serializer_class = RunSerializer
    pagination_class = NewestFirst
    lookup_value_converter = "int"
    scopes = dict.fromkeys(["list", "retrieve", "create", "cancel"], Scope.TRAIN)

    @extend_schema(request=None, responses={202: RunSerializer})
    def create(self, request: TokenRequest) -> Response:
        """Retrain. The new model goes live by itself unless it does worse than the live one."""
        return Response(RunSerializer(runs.start(request.user)).data, 202)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: TokenRequest, pk: int) -> Response:
        """Stop a run, if it is still going."""
        runs.cancel(request.user, self.get_object())
        return Response(RunSerializer(self.get_object()).data)

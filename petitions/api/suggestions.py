"""Suggestions for texts that are not stored."""

from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.response import Response

from petitions.api import fields
from petitions.api.auth import TokenRequest
from petitions.api.errors import ErrorSerializer
from petitions.api.models import Scope
from petitions.intake.offers import details_of
from petitions.office.places import gazetteer
from petitions.suggestions.live import suggest_now
from petitions.suggestions.models import Serving

MAX_BATCH = 200
CHUNK = 8  # texts a task, so that a clerk who is typing never waits behind a whole batch


class KeywordSerializer(serializers.Serializer):
    start = serializers.IntegerField(help_text="In Unicode code points.")
    end = serializers.IntegerField()
    weight = serializers.FloatField()


class RankedAreaSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            "label": serializers.CharField(help_text="An area's code."),
            "probability": serializers.FloatField(),
            "keywords": KeywordSerializer(many=True, default=list, help_text="Heaviest first."),
        }


class PredictionSerializer(serializers.Serializer):
    abstain = serializers.BooleanField(help_text="The model does not trust its own answer.")
    suggestions = RankedAreaSerializer(many=True, help_text="Best first.")
    matter = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2),
        required=False,
        help_text="The parts of the text that were classified, as [start, end] in Unicode code points.",
    )


class AnswerSerializer(PredictionSerializer):
    municipality = serializers.CharField(allow_null=True, help_text="Of the facts, among the office's own.")
    age = serializers.IntegerField(allow_null=True, help_text="The harmed person's, in whole years.")
    name = serializers.CharField(allow_null=True, help_text="The petitioner's, unless they ask to be hidden.")
    contact = serializers.CharField(allow_null=True, help_text="Likewise: a phone or an e-mail address.")


class TextSerializer(serializers.Serializer):
    text = fields.petition_text()
    explain = serializers.BooleanField(default=True, help_text="Whether to find keywords.")


class BatchSerializer(serializers.Serializer):
    texts = serializers.ListField(child=fields.petition_text(), min_length=1, max_length=MAX_BATCH)
    explain = serializers.BooleanField(default=False, help_text="Whether to find keywords.")


class PredictionsSerializer(serializers.Serializer):
    results = AnswerSerializer(many=True, help_text="In the order of the texts.")


class Suggestions(viewsets.ViewSet):
    scopes = {"create": Scope.SUGGEST, "batch": Scope.SUGGEST}

    @extend_schema(request=TextSerializer, responses={200: AnswerSerializer, 503: ErrorSerializer})
    def create(self, request: TokenRequest) -> Response:
        """Suggest areas for one text, and store nothing."""
        data = fields.validated(TextSerializer, request.data)
        texts = [data["text"]]
        [answer] = _with_details(texts, suggest_now(Serving.get(), texts, explain=data["explain"]))
        return Response(AnswerSerializer(answer).data)

    @extend_schema(request=BatchSerializer, responses={200: PredictionsSerializer, 503: ErrorSerializer})
    @action(detail=False, methods=["post"])
    def batch(self, request: TokenRequest) -> Response:
        """Suggest areas for several texts, and store nothing."""
        data = fields.validated(BatchSerializer, request.data)
        chunks = (data["texts"][start : start + CHUNK] for start in range(0, len(data["texts"]), CHUNK))
        serving, explain = Serving.get(), data["explain"]
        results = [one for chunk in chunks for one in suggest_now(serving, chunk, explain=explain, seconds=20)]
        return Response(PredictionsSerializer({"results": _with_details(data["texts"], results)}).data)


def _with_details(texts: Sequence[str], predictions: Sequence[Any]) -> list[dict[str, Any]]:
    listed = gazetteer()
    return [each | details_of(text, listed).as_json() for text, each in zip(texts, predictions, strict=True)]

"""Deciding and forwarding. Answers hold no content, which needs the scope to read."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.response import Response

from petitions.api import fields
from petitions.api.auth import TokenRequest
from petitions.api.models import Scope
from petitions.inbox import receiving
from petitions.records.closing import ClosingReason
from petitions.records.models import Outcome, Petition, Priority, State
from petitions.review import corrections, decisions, labelling
from petitions.routing.forwarding import route_of


class DecideSerializer(serializers.Serializer):
    revision = serializers.IntegerField(min_value=0, help_text="Of the petition as it was read.")
    area = fields.area(default=None, allow_null=True, help_text="Give either this or an outcome.")
    secondary_areas = serializers.ListField(
        child=fields.area(),
        required=False,
        max_length=10,
        help_text="If left out, the petition keeps those it has.",
    )
    outcome = serializers.ChoiceField(Outcome.choices, default=None, allow_null=True)
    closing_reason = serializers.ChoiceField(
        ClosingReason.choices, default=None, allow_null=True, help_text="If left out, it is the outcome."
    )
    suggestion = serializers.IntegerField(default=None, allow_null=True, help_text="The id of the one shown.")
    note = fields.note(default="", allow_blank=True)


class CorrectSerializer(serializers.Serializer):
    revision = serializers.IntegerField(min_value=0, help_text="Of the petition as it was read.")
    municipality = serializers.CharField(max_length=100, required=False, allow_blank=True)
    priorities = serializers.ListField(
        child=serializers.ChoiceField(Priority.choices), required=False, max_length=len(Priority)
    )


class UndoSerializer(serializers.Serializer):
    decision = serializers.IntegerField()


class ForwardSerializer(serializers.Serializer):
    unit = fields.unit()
    reason = fields.note()


class AcknowledgeSerializer(serializers.Serializer):
    area = fields.area(default=None, allow_null=True, help_text="To correct the sender's.")
    external_id = serializers.CharField(
        max_length=receiving.MAX_NUMBER,
        default="",
        allow_blank=True,
        help_text="Its number in the official system, if it has none yet.",
    )


class ReturnSerializer(serializers.Serializer):
    area = fields.area(default=None, allow_null=True, help_text="To correct the sender's.")
    reason = fields.note()


class HandOffSerializer(serializers.Serializer):
    note = fields.note(default="", allow_blank=True)


class ProgressSerializer(serializers.ModelSerializer):
    outcome = fields.ChoiceOrNull(Outcome.choices)
    decision = serializers.SerializerMethodField(help_text="The id of the current decision.")
    destination_to_confirm = serializers.SerializerMethodField()

    class Meta:
        model = Petition
        fields = (
            "id", "revision", "state", "area", "outcome", "unit", "destination", "destination_to_confirm",
            "decision",
        )  # fmt: skip
        read_only_fields = fields

    def get_decision(self, petition: Petition) -> int | None:
        decision = labelling.current_decision(petition)
        return decision.pk if decision else None

    def get_destination_to_confirm(self, petition: Petition) -> int | None:
        route = route_of(petition) if petition.state == State.CONFIRMING else None
        return route.unit.pk if route else None


def decision_action(request: type[serializers.Serializer] | None, **routing: Any) -> Callable[..., Any]:
    describe = extend_schema(request=request, responses=ProgressSerializer)
    return lambda view: describe(action(detail=True, methods=["post"], **routing)(view))


class Decisions(viewsets.ViewSet):
    queryset = Petition.objects.none()
    lookup_value_converter = "int"
    scopes = dict.fromkeys(
        ["correct", "decide", "undo", "confirm", "forward", "acknowledge", "return_to_sender", "hand_off"],
        Scope.DECIDE,
    )

    @decision_action(CorrectSerializer)
    def correct(self, request: TokenRequest, pk: int) -> Response:
        """Before deciding, set the municipality of the facts or the legal priorities. Safe to repeat."""
        petition, _earlier = corrections.correct(
            request.user, pk, **fields.validated(CorrectSerializer, request.data)
        )
        return _progress(petition)

    @decision_action(DecideSerializer)
    def decide(self, request: TokenRequest, pk: int) -> Response:
        """Validate an area, which also forwards by the rules, or close with an outcome. Safe to repeat."""
        data = fields.validated(DecideSerializer, request.data)
        choice = labelling.Choice(
            data["area"], data.get("secondary_areas"), data["outcome"], data["closing_reason"]
        )
        decision = decisions.decide(
            request.user, pk, data["revision"], choice, suggestion_id=data["suggestion"], note=data["note"]
        )
        return _progress(decision.petition)

    @decision_action(UndoSerializer)
    def undo(self, request: TokenRequest, pk: int) -> Response:
        """Take a decision back, until the destination acknowledges."""
        return _progress(
            decisions.undo(request.user, pk, fields.validated(UndoSerializer, request.data)["decision"])
        )

    @decision_action(None)
    def confirm(self, request: TokenRequest, pk: int) -> Response:
        """Accept `destination_to_confirm`, after a blind decision or a return that left no other rule."""
        return _progress(decisions.confirm_destination(request.user, pk))

    @decision_action(ForwardSerializer)
    def forward(self, request: TokenRequest, pk: int) -> Response:
        """Send a validated petition to a unit of your choice, whatever the rules say."""
        data = fields.validated(ForwardSerializer, request.data)
        return _progress(decisions.forward_by_hand(request.user, pk, **data))

    @decision_action(AcknowledgeSerializer)
    def acknowledge(self, request: TokenRequest, pk: int) -> Response:
        """As the destination, take the petition over."""
        data = fields.validated(AcknowledgeSerializer, request.data)
        return _progress(receiving.acknowledge(request.user, pk, **data))

    @decision_action(ReturnSerializer, url_path="return")
    def return_to_sender(self, request: TokenRequest, pk: int) -> Response:
        """As the destination, return the petition to the sender's queue."""
        return _progress(
            receiving.return_to_sender(request.user, pk, **fields.validated(ReturnSerializer, request.data))
        )

    @decision_action(HandOffSerializer, url_path="hand-off")
    def hand_off(self, request: TokenRequest, pk: int) -> Response:
        """Record that the petition was delivered to an outside body."""
        data = fields.validated(HandOffSerializer, request.data)
        return _progress(receiving.record_hand_off(request.user, pk, **data))


def _progress(petition: Petition) -> Response:
    return Response(ProgressSerializer(petition).data)

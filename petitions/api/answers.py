"""Answers to the citizen, for a system that has its own counter or form."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.response import Response

from petitions.answers import acknowledgement, appeals, details
from petitions.answers.models import Kind, Message, Status
from petitions.api import fields
from petitions.api.auth import TokenRequest
from petitions.api.decisions import ProgressSerializer, decision_action
from petitions.api.models import Scope
from petitions.records import history
from petitions.records.models import Petition


class AskSerializer(serializers.Serializer):
    revision = serializers.IntegerField(min_value=0, help_text="Of the petition as it was read.")
    question = fields.note(help_text="Shown to whoever has the secret code, and never mailed.")
    until = serializers.DateField(help_text="The last day to wait.")


class AppealSerializer(serializers.Serializer):
    text = fields.note()


class CodeSerializer(serializers.Serializer):
    code = serializers.CharField()


class MessageSerializer(serializers.ModelSerializer):
    kind = serializers.CharField(help_text=", ".join(Kind.values))
    status = serializers.CharField(help_text=", ".join(Status.values))
    until = serializers.DateField(allow_null=True, help_text="The last day to answer or to appeal.")

    class Meta:
        model = Message
        fields = ("id", "kind", "status", "created", "given", "until")


class Answers(viewsets.ViewSet):
    queryset = Petition.objects.none()
    lookup_value_converter = "int"
    scopes = {"ask_details": Scope.DECIDE, "appeal": Scope.DECIDE, "code": Scope.CREATE, "messages": Scope.READ}

    @decision_action(AskSerializer, url_path="ask-details")
    def ask_details(self, request: TokenRequest, pk: int) -> Response:
        """Ask the citizen for details. The petition waits, with its clock running. Safe to repeat."""
        petition = details.ask(request.user, pk, **fields.validated(AskSerializer, request.data))
        return Response(ProgressSerializer(petition).data)

    @decision_action(AppealSerializer)
    def appeal(self, request: TokenRequest, pk: int) -> Response:
        """Record an appeal against a closing, which reopens the petition. Safe to repeat."""
        petition = appeals.record(request.user, pk, **fields.validated(AppealSerializer, request.data))
        return Response(ProgressSerializer(petition).data)

    @extend_schema(request=None, responses=CodeSerializer)
    @action(detail=True, methods=["post"])
    def code(self, request: TokenRequest, pk: int) -> Response:
        """Issue a secret code to hand to the citizen. Any earlier one stops working."""
        return Response({"code": acknowledgement.issue_code(request.user, pk)})

    @extend_schema(responses=MessageSerializer(many=True))
    @action(detail=True)
    def messages(self, request: TokenRequest, pk: int) -> Response:
        """What the citizen has been told or is still to be, oldest first."""
        petition = get_object_or_404(Petition.objects.visible_to(request.user), pk=pk)
        history.log_located(request.user, [petition])
        return Response(MessageSerializer(petition.messages.order_by("pk"), many=True).data)

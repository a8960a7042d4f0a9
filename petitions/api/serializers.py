"""A petition in requests and in responses."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.db.models import prefetch_related_objects
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from petitions.api import fields
from petitions.api.auth import TokenRequest
from petitions.api.suggestions import PredictionSerializer
from petitions.groups import facts
from petitions.office import audit
from petitions.records.models import Addition, Outcome, Part, Petition, Priority, Source, State
from petitions.records.parts import parts_of
from petitions.records.states import TO_REVIEW
from petitions.routing.rules import has_place, place_of
from petitions.suggestions import scoring
from petitions.suggestions.models import Serving


class NewPetitionSerializer(serializers.ModelSerializer):
    text = fields.petition_text()
    external_id = serializers.CharField(
        max_length=200, required=False, allow_null=True, help_text="Makes the request safe to repeat."
    )
    received = fields.BoundedDateTimeField(required=False, help_text="By default, now.")
    unit = fields.unit(required=False, help_text="One of the account's units. By default, its first.")
    clerk_area = fields.area(required=False, allow_null=True, help_text="The area chosen at the desk.")
    priorities = serializers.ListField(
        child=serializers.ChoiceField(Priority.choices), required=False, max_length=len(Priority)
    )

    class Meta:
        model = Petition
        fields = (
            "text", "channel", "external_id", "received", "unit", "municipality", "identity", "name", "cpf",
            "contact", "unsafe_to_contact", "urgent", "secret", "priorities", "clerk_area",
        )  # fmt: skip

    def to_internal_value(self, data: Any) -> Any:
        # A misspelt "secret" or "urgent" must not be ignored.
        if isinstance(data, dict) and (unknown := data.keys() - self.fields.keys()):
            raise serializers.ValidationError({name: [_("No such field.")] for name in unknown})
        return super().to_internal_value(data)


class NoticedPartSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    spans = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))


class StoredSuggestionSerializer(PredictionSerializer):
    id = serializers.IntegerField()
    model = serializers.IntegerField()
    parts = NoticedPartSerializer(many=True, required=False, help_text="If it seems to raise several matters.")


class AdditionSerializer(serializers.ModelSerializer):
    text = serializers.CharField(source="readable_text", help_text="Covered passages read •••.")
    machine_read = serializers.BooleanField(source="is_machine_read", help_text="So it may have errors.")

    class Meta:
        model = Addition
        fields = ("id", "kind", "created", "machine_read", "text")
        read_only_fields = fields


class PetitionSerializer(serializers.ModelSerializer):
    protocol = serializers.CharField()
    text = serializers.CharField(source="readable_text", help_text="Covered passages read •••.")
    additions = AdditionSerializer(many=True, help_text="Text that joined it after the account, oldest first.")
    screened = serializers.BooleanField(help_text="False until it is screened for risk. Till then it is secret.")
    name = serializers.CharField(source="readable_identity.name")
    cpf = serializers.CharField(source="readable_identity.cpf")
    contact = serializers.CharField(source="readable_identity.contact")
    priorities = serializers.ListField(child=serializers.ChoiceField(Priority.choices))
    secondary_areas = serializers.ListField(child=serializers.CharField(), help_text="No unit is told of these.")
    split_from = serializers.SerializerMethodField(help_text="The id of the petition of which it is a part.")
    parts = serializers.SerializerMethodField(help_text="While its state is split: the ids of its parts.")
    group = serializers.SerializerMethodField(help_text="A number shared by the reports of one fact.")
    outcome = fields.ChoiceOrNull(Outcome.choices)
    source = fields.ChoiceOrNull(Source.choices)  # type: ignore[assignment]
    blind = serializers.SerializerMethodField(help_text="Drawn for blind review: hints of the area are hidden.")
    clerk_area = serializers.SerializerMethodField()
    suggestion = serializers.SerializerMethodField()
    assumed_comarca = serializers.SerializerMethodField(
        help_text="While it waits with no municipality: its desk's comarca, by which a decision would route it."
    )

    class Meta:
        model = Petition
        fields = (
            "id", "protocol", "external_id", "revision", "state", "received", "created", "updated", "due",
            "validated_at", "acknowledged_at", "unit", "destination", "area", "secondary_areas", "outcome",
            "source", "urgent", "secret", "screened", "priorities", "channel", "municipality", "comarca",
            "identity", "name", "cpf", "contact", "unsafe_to_contact", "redacted", "text", "blind", "clerk_area",
            "suggestion", "assumed_comarca", "additions", "split_from", "parts", "group",
        )  # fmt: skip
        read_only_fields = fields

    def get_blind(self, petition: Petition) -> bool:
        # A system account may show what it gets to the reviewer, even for a petition that it registered.
        reader = self.context["reader"]
        return petition.is_blind_for(reader) or (petition.blind and reader.is_system)

    def get_clerk_area(self, petition: Petition) -> str | None:
        return None if self.get_blind(petition) else petition.clerk_area_id

    def get_split_from(self, petition: Petition) -> int | None:
        return self.context["originals"].get(petition.pk)

    def get_parts(self, petition: Petition) -> list[int]:
        return list(parts_of(petition).values_list("pk", flat=True)) if petition.state == State.SPLIT else []

    def get_group(self, petition: Petition) -> int | None:
        return self.context["groups"].get(petition.pk)

    @cached_property
    def _comarca_by_unit(self) -> dict[int, str]:
        """One serializer writes all the rows of a list, so each unit is looked up once."""
        return {}

    def get_assumed_comarca(self, petition: Petition) -> str | None:
        if petition.state not in TO_REVIEW or has_place(petition):
            return None
        by_unit = self._comarca_by_unit
        if petition.unit_id not in by_unit:
            by_unit[petition.unit_id] = place_of(petition).comarca
        return by_unit[petition.unit_id] or None

    @extend_schema_field(StoredSuggestionSerializer(allow_null=True))
    def get_suggestion(self, petition: Petition) -> dict[str, Any] | None:
        suggestion = self.context["suggestions"].get(petition.pk)
        if suggestion is None or self.get_blind(petition):
            return None
        return {"id": suggestion.pk, "model": suggestion.version_id} | suggestion.prediction


def serialize_and_audit(request: TokenRequest, petitions: Sequence[Petition], action: str) -> list[dict[str, Any]]:
    """The one way in which content leaves by the API, so that every read is audited."""
    audit.record_each(request.user, action, [petition.pk for petition in petitions], token=request.auth.pk)
    suggestions = scoring.latest_by_petition(petitions) if Serving.is_enabled() else {}
    prefetch_related_objects(petitions, "additions")
    originals = dict(Part.objects.filter(petition__in=petitions).values_list("petition", "original"))
    groups = facts.groups_known_to(request.user, petitions)
    context = {"reader": request.user, "suggestions": suggestions, "originals": originals, "groups": groups}
    return list(PetitionSerializer(petitions, many=True, context=context).data)

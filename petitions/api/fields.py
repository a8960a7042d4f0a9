"""Fields and helpers that several resources share."""

from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from petitions.office.models import Area, Unit
from petitions.records.models.notes import MAX_NOTE
from petitions.records.validators import MAX_CHARACTERS, validate_account


class BoundedDateTimeField(serializers.DateTimeField):
    """The ends of the calendar overflow when they are moved between time zones."""

    def enforce_timezone(self, value: datetime) -> datetime:
        if not 1900 <= value.year < 9000:
            raise serializers.ValidationError(_("Check the year."))
        return super().enforce_timezone(value)


class ChoiceOrNull(serializers.ChoiceField):
    """For a column that is blank until it has a value."""

    def __init__(self, choices: Any) -> None:
        super().__init__(choices, allow_null=True, read_only=True)

    def to_representation(self, value: str) -> Any:
        return value or None


class Code(serializers.CharField):
    """A related field skips its key's validators, and Postgres cannot even look a null character up."""

    def to_internal_value(self, data: Any) -> str:
        self.run_validators(code := super().to_internal_value(data))
        return code


def petition_text(**options: Any) -> serializers.CharField:
    """Untrimmed, because keywords are offsets into the text as it came."""
    return serializers.CharField(
        trim_whitespace=False, max_length=MAX_CHARACTERS, validators=[validate_account], **options
    )


def area(**options: Any) -> serializers.PrimaryKeyRelatedField:
    return serializers.PrimaryKeyRelatedField(queryset=Area.objects.active(), pk_field=Code(), **options)


def unit(**options: Any) -> serializers.PrimaryKeyRelatedField:
    return serializers.PrimaryKeyRelatedField(
        queryset=Unit.objects.filter(active=True), pk_field=serializers.IntegerField(), **options
    )


def note(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_NOTE, **options)


def validated(serializer_class: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    serializer = serializer_class(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data

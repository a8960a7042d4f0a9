"""The areas and units that petitions refer to."""

from rest_framework import mixins, serializers, viewsets

from petitions.office.models import Area, Unit


class AreaSerializer(serializers.ModelSerializer):
    class Meta:
        model = Area
        fields = read_only_fields = ("code", "name", "description", "retired", "merged_into")


class UnitSerializer(serializers.ModelSerializer):
    class Meta:
        model = Unit
        fields = read_only_fields = ("id", "name", "municipality", "outside", "active")


class Areas(mixins.ListModelMixin, viewsets.GenericViewSet):
    """Every area. Retired ones are there because old petitions still have them."""

    queryset = Area.objects.all()
    serializer_class = AreaSerializer
    scopes = {"list": None}


class Units(mixins.ListModelMixin, viewsets.GenericViewSet):
    """Every unit and outside body."""

    queryset = Unit.objects.all()
    serializer_class = UnitSerializer
    scopes = {"list": None}

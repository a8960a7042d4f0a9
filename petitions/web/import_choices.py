"""The form on which a person says what a file's columns and labels mean."""

import hashlib
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from petitions.imports.columns import LABELS
from petitions.imports.models import Import
from petitions.imports.rows import RowReader, storable
from petitions.office.area_names import can_be_area
from petitions.office.models import Area, Unit
from petitions.tables import Table

MAIN_COLUMNS = ("text", "area", "external_id", "received", "municipality")
LISTED_LABELS = 100  # of those recognised, and of the others
NO_AREA = "-"


@dataclass
class Label:
    text: str
    rows: int
    found: Area | None  # the area that it names by itself
    chosen: str  # an area's code, NO_AREA, or "" to leave it be

    @property
    def can_be_area(self) -> bool:
        return can_be_area(self.text)

    @property
    def field(self) -> str:
        return f"label-{hashlib.sha256(self.text.encode()).hexdigest()[:16]}"


def _radio(label: Any, no: Any, yes: Any) -> forms.TypedChoiceField:
    choices = [(False, no), (True, yes)]
    return forms.TypedChoiceField(label=label, choices=choices, coerce="True".__eq__, widget=forms.RadioSelect)


class ChoicesForm(forms.ModelForm):
    unit = forms.ModelChoiceField(Unit.objects.filter(active=True, outside=False), label=_("Unit that holds them"))
    live = _radio(
        _("What are these rows?"),
        _("History: for search, statistics and training. No alert, deadline or queue."),
        _("Live work: they join the queue, with alerts and deadlines."),
    )
    reviewed = _radio(
        _("Did prosecutors review the areas?"),
        _("No, or I do not know"),
        _("Yes, prosecutors confirmed them"),
    )
    month_first = forms.NullBooleanField(
        label=_("Order in dates"),
        required=False,
        widget=forms.Select(
            choices=[("", _("As in Brazil")), (False, _("Day, month, year")), (True, _("Month, day, year"))]
        ),
    )
    create_areas = forms.BooleanField(label=_("Create an area for each label left without one"), required=False)

    class Meta:
        model = Import
        fields = ["unit", "live", "reviewed", "month_first", "create_areas"]

    def __init__(self, data: Any, batch: Import, table: Table) -> None:
        units = self.base_fields["unit"].queryset.all()  # type: ignore[attr-defined]
        if batch.unit is None and len(units) == 1:
            batch.unit = units[0]
        super().__init__(data, instance=batch, initial=batch.mapping)
        self.table, self.areas = table, list(Area.objects.active())
        columns = [("", _("Not in the file")), *enumerate(map(storable, table.header))]
        for name, label in LABELS.items():
            self.fields[name] = forms.TypedChoiceField(
                label=label, choices=columns, coerce=int, empty_value=None, required=name == "text"
            )

    def clean(self) -> None:
        """What is valid is taken even when the rest is not, so that the preview follows every change."""
        chosen = {name: self.cleaned_data.get(name) for name in LABELS}
        self.instance.mapping = self.table.mapping = {name: n for name, n in chosen.items() if n is not None}
        codes = {area.code: area.code for area in self.areas} | {NO_AREA: ""}
        posted = {label.text: self.data.get(label.field, "") for label in self.labels()}
        self.instance.labels = {text: codes[choice] for text, choice in posted.items() if choice in codes}

    def labels(self) -> list[Label]:
        chosen = {text: code or NO_AREA for text, code in self.instance.labels.items()}
        areas = Area.objects.in_bulk()
        labels = [
            Label(text, rows, areas.get(code), chosen.get(text, ""))
            for text, rows, code in RowReader(self.table, self.instance).labels()
            if storable(text) == text
        ]
        unknown, known = ([label for label in labels if bool(label.found) == kind] for kind in (False, True))
        return unknown[:LISTED_LABELS] + known[:LISTED_LABELS]

    def main_columns(self) -> list[forms.BoundField]:
        return [self[name] for name in LABELS if name in MAIN_COLUMNS or name in self.initial]

    def other_columns(self) -> list[forms.BoundField]:
        return [self[name] for name in LABELS if self[name] not in self.main_columns()]

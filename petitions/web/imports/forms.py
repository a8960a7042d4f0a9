"""The forms on which a person says what a file's columns and labels mean."""

import hashlib
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from petitions.imports import checks
from petitions.imports.columns import LABELS
from petitions.imports.models import Import
from petitions.imports.rows import storable
from petitions.imports.summary import Summary
from petitions.office.area_names import can_be_area
from petitions.office.models import Area, Unit

MAIN_COLUMNS = ("text", "area", "external_id", "received", "municipality")
LISTED_LABELS = 100  # of those recognised, and of the others
NO_AREA = "-"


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
    ignored = forms.TypedMultipleChoiceField(
        label=_("Columns to leave out"),
        help_text=_("These columns seem to matter. Choose each one in a field above, or tick it here."),
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    class Meta:
        model = Import
        fields = ["unit", "live", "reviewed", "month_first", "create_areas", "ignored"]

    def __init__(self, data: Any, batch: Import, summary: Summary) -> None:
        units = self.base_fields["unit"].queryset.all()  # type: ignore[attr-defined]
        if batch.unit is None and len(units) == 1:
            batch.unit = units[0]
        super().__init__(data, instance=batch, initial=batch.mapping)
        self._summary, titles = summary, list(enumerate(map(storable, summary.table.header)))
        self.fields["ignored"].choices = titles  # type: ignore[attr-defined]
        columns = [("", _("Not in the file")), *titles]
        for name, label in LABELS.items():
            self.fields[name] = forms.TypedChoiceField(
                label=label, choices=columns, coerce=int, empty_value=None, required=name == "text"
            )

    def clean(self) -> None:
        """What is valid is taken even when the rest is not, so that the preview follows every change."""
        chosen = {name: self.cleaned_data.get(name) for name in LABELS}
        self.instance.mapping = {name: n for name, n in chosen.items() if n is not None}
        self.instance.ignored = self.cleaned_data.get("ignored", [])

    def doubtful_columns(self) -> forms.BoundField | None:
        """The field `ignored`, offering only the columns that must be asked about."""
        doubtful, field = checks.doubtful_columns(self.instance, self._summary), self["ignored"]
        field.field.widget.choices = [(n, storable(self._summary.table.header[n])) for n in doubtful]
        return field if doubtful else None

    def main_columns(self) -> list[forms.BoundField]:
        return [self[name] for name in LABELS if name in MAIN_COLUMNS or name in self.initial]

    def other_columns(self) -> list[forms.BoundField]:
        return [self[name] for name in LABELS if self[name] not in self.main_columns()]


class LabelsForm(forms.Form):
    """A choice of area for each label in the file."""

    def __init__(self, data: Any, batch: Import, summary: Summary) -> None:
        super().__init__(data)
        self._batch = batch
        names = dict(Area.objects.values_list("code", "name"))
        areas = [(NO_AREA, _("Import with no area")), *Area.objects.active().values_list("code", "name")]
        self.unknown: list[tuple[checks.Label, forms.BoundField]] = []
        self.known: list[tuple[checks.Label, forms.BoundField]] = []
        for label in checks.labels(batch, summary):
            listed = self.known if label.code else self.unknown
            if len(listed) == LISTED_LABELS or storable(label.text) != label.text:
                continue
            is_new = batch.create_areas and can_be_area(label.text)
            default = names.get(label.code or "") or (
                _("Create this area") if is_new else _("Leave these rows out")
            )
            name = f"label-{hashlib.sha256(label.text.encode()).hexdigest()[:16]}"
            initial = (batch.labels[label.text] or NO_AREA) if label.text in batch.labels else ""
            self.fields[name] = forms.ChoiceField(choices=[("", default), *areas], initial=initial, required=False)
            listed.append((label, self[name]))

    def clean(self) -> None:
        chosen = {label.text: self.cleaned_data.get(field.name) for label, field in self.unknown + self.known}
        self._batch.labels = {text: "" if code == NO_AREA else code for text, code in chosen.items() if code}

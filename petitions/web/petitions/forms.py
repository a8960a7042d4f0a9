"""The forms in which a petition is registered and corrected."""

import copy
import uuid
from datetime import date
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.intake import marks
from petitions.intake.amendment import EDITABLE
from petitions.intake.registration import time_of_receipt
from petitions.lib.errors import Refusal
from petitions.office.models import Area, Unit, User
from petitions.records.models import Channel, Identity, Petition, Priority
from petitions.records.models.notes import MAX_NOTE
from petitions.records.models.petition import IDENTIFYING
from petitions.web.forms import MUNICIPALITY_INPUT, DateInput, textarea

KEPT_IN_DRAFT = forms.HiddenInput(attrs={"data-draft": True})


class RecordForm(forms.ModelForm):
    # The text is kept as it came.
    text = forms.CharField(
        label=_("Account"),
        strip=False,
        widget=forms.Textarea(attrs={"rows": 9}),
        error_messages={"required": _("Write the account in words.")},
    )
    channel = forms.ChoiceField(
        label=_("Channel"),
        choices=[("", _("Choose…")), *Channel.choices],
        error_messages={"required": _("Say how the petition arrived.")},
    )
    priorities = forms.MultipleChoiceField(
        label=_("Legal priority of the person affected"),
        choices=Priority.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    clerk_area = forms.ModelChoiceField(
        Area.objects.active(), label=_("Area"), required=False, empty_label=_("I don't know")
    )
    attachments = forms.JSONField(required=False, widget=KEPT_IN_DRAFT)  # new uploads, by id

    class Meta:
        model = Petition
        fields = list(EDITABLE)
        widgets = {
            "identity": forms.RadioSelect,
            "municipality": MUNICIPALITY_INPUT,
            "cpf": forms.TextInput(attrs={"inputmode": "numeric"}),
        }

    def clean_attachments(self) -> list[int]:
        named = self.cleaned_data["attachments"]
        return [int(pk) for pk in named if pk.isdecimal() and len(pk) < 18] if isinstance(named, dict) else []

    def clean(self) -> dict[str, Any]:
        """Without ModelForm's check of uniqueness: the services tell a repeated save from a clash of numbers."""
        if self.cleaned_data.get("identity") == Identity.ANONYMOUS:
            self.cleaned_data["cpf"] = ""  # its field is hidden, and so would be a mistake in it
        return self.cleaned_data


class IntakeForm(RecordForm):
    unit = forms.ModelChoiceField(Unit.objects.none(), label=_("Unit"), required=False, empty_label=None)
    received_on = forms.DateField(label=_("Received on, if before today"), required=False, widget=DateInput)
    about = forms.ModelChoiceField(
        User.objects.people(), label=_("Complaint about a member of staff"), required=False, empty_label=_("No")
    )
    draft = forms.UUIDField(initial=uuid.uuid4, required=False, widget=KEPT_IN_DRAFT)

    class Meta(RecordForm.Meta):
        fields = [*EDITABLE, "urgent", "secret"]
        labels = {"urgent": _("There is immediate risk to someone"), "secret": _("Keep this petition secret")}

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        self.fields["unit"].queryset = Unit.objects.filter(pk__in=user.unit_ids, active=True)  # type: ignore[attr-defined]
        self.fields["identity"].required = False
        self.fields["municipality"].widget.attrs["placeholder"] = _("not given")

    def clean_identity(self) -> str:
        return self.cleaned_data["identity"] or Identity.IDENTIFIED

    def clean_unit(self) -> Unit | None:
        if unit := self.cleaned_data["unit"]:
            self.instance.unit = unit
        return unit

    def clean_received_on(self) -> date | None:
        try:
            self.instance.received = time_of_receipt(self.cleaned_data["received_on"], timezone.now())
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal
        return self.cleaned_data["received_on"]


class CorrectionForm(RecordForm):
    """It shows nothing that the petition's page hides from the user."""

    revision = forms.IntegerField(widget=forms.HiddenInput)
    received_on = forms.DateField(label=_("Received on"), required=False, widget=DateInput)
    detach = forms.TypedMultipleChoiceField(
        label=_("Attachments to remove"), coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )
    erase_identity = forms.BooleanField(
        label=_("Take the name, CPF and contact out of the record"),
        error_messages={"required": _("An anonymous petition has no name, CPF or contact. Tick this to confirm.")},
    )
    reason = forms.CharField(
        label=_("Reason, if you make the identity visible"),
        max_length=MAX_NOTE,
        required=False,
        widget=textarea(2),
    )
    field_order = [
        "text", "detach", "channel", "received_on", "municipality", "clerk_area", "external_id", "priorities",
        "identity", "erase_identity", "reason",
    ]  # fmt: skip

    def __init__(self, user: User, data: QueryDict | None, petition: Petition) -> None:
        initial = {
            "revision": petition.revision,
            "received_on": timezone.localdate(petition.received),
            "text": marks.marked_text(petition),
            **petition.readable_identity,
        }
        super().__init__(data, instance=copy.copy(petition), initial=initial)  # validation writes to the instance
        self.is_hidden = petition.identity != Identity.IDENTIFIED
        fields: dict[str, Any] = self.fields
        fields["clerk_area"].label = _("Area at the counter")
        fields["clerk_area"].queryset |= Area.objects.filter(pk=petition.clerk_area_id)
        fields["detach"].choices = [
            (each.pk, _("Attachment") + f" {number}" if petition.has_covered_text else each.filename)
            for number, each in enumerate(petition.attachments.order_by("pk"), start=1)
            if self.is_bound or not each.removed
        ]
        if initial["text"] != petition.text:
            fields["text"].help_text = _("Each mark such as [•1] stands for a covered passage. Leave it in place.")
        turns_anonymous = data and data.get("identity") == Identity.ANONYMOUS
        applies = {
            "clerk_area": not petition.is_blind_for(user),
            "detach": fields["detach"].choices,
            "erase_identity": turns_anonymous and any(getattr(petition, name) for name in IDENTIFYING),
            "reason": self.is_hidden and user.is_prosecutor,
        }
        self.fields = {name: field for name, field in fields.items() if applies.get(name, True)}

    def correction(self) -> dict[str, Any]:
        """The arguments of `amend`. A hidden name, CPF or contact left blank stays as it is."""
        kept = [name for name in IDENTIFYING if self.is_hidden and not self.cleaned_data[name]]
        values = {name: value for name, value in self.cleaned_data.items() if name not in kept}
        values.pop("erase_identity", None)
        values["attach"] = values.pop("attachments")
        return values

"""The forms in which a petition is registered and corrected."""

import uuid
from datetime import datetime, time
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.intake.amendment import EDITABLE
from petitions.office.models import Area, Unit, User
from petitions.records.models import Channel, Identity, Petition, Priority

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

    class Meta:
        model = Petition
        fields = list(EDITABLE)
        widgets = {
            "identity": forms.RadioSelect,
            "municipality": forms.TextInput(attrs={"list": "municipalities"}),
            "cpf": forms.TextInput(attrs={"inputmode": "numeric"}),
        }

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("identity") == Identity.ANONYMOUS:
            self.cleaned_data["cpf"] = ""  # its field is hidden, and so would be a mistake in it
        return self.cleaned_data


class IntakeForm(RecordForm):
    clerk_area = forms.ModelChoiceField(
        Area.objects.active(), label=_("Area"), required=False, empty_label=_("I don't know")
    )
    unit = forms.ModelChoiceField(Unit.objects.none(), label=_("Unit"), required=False, empty_label=None)
    received_on = forms.DateField(
        label=_("Received on, if before today"), required=False, widget=forms.DateInput(attrs={"type": "date"})
    )
    draft = forms.UUIDField(initial=uuid.uuid4, required=False, widget=KEPT_IN_DRAFT)
    attachments = forms.JSONField(required=False, widget=KEPT_IN_DRAFT)  # {id: file name}

    class Meta(RecordForm.Meta):
        fields = [*EDITABLE, "urgent", "secret", "clerk_area"]
        labels = {"urgent": _("There is immediate risk to someone"), "secret": _("Keep this petition secret")}

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        self.fields["unit"].queryset = Unit.objects.filter(pk__in=user.unit_ids, active=True)  # type: ignore[attr-defined]
        self.fields["identity"].required = False

    def validate_unique(self) -> None:
        """Left to `register`, which tells a repeated submission from a clash of numbers."""

    def clean_identity(self) -> str:
        return self.cleaned_data["identity"] or Identity.IDENTIFIED

    def clean_attachments(self) -> list[int]:
        named = self.cleaned_data["attachments"]
        return [int(pk) for pk in named if pk.isdecimal() and len(pk) < 18] if isinstance(named, dict) else []

    def clean_received_on(self) -> datetime:
        day, today = self.cleaned_data["received_on"], timezone.localdate()
        if day in (None, today):
            return timezone.now()
        if day > today:
            raise forms.ValidationError(_("The date of receipt cannot be in the future."))
        if day.year < today.year - 10:
            raise forms.ValidationError(_("Check the year of this date."))
        return timezone.make_aware(datetime.combine(day, time(12)))

    def petition(self) -> Petition:
        petition, values = self.instance, self.cleaned_data
        petition.received = values["received_on"]
        if values["unit"]:
            petition.unit = values["unit"]
        # Sending a draft twice is one petition. Going back to it and writing another account is two.
        petition.key = values["draft"] and uuid.uuid5(values["draft"], petition.text)
        return petition


class CorrectionForm(RecordForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: Any, instance: Petition) -> None:
        super().__init__(data, instance=instance, initial={"revision": instance.revision})
        if instance.identity == Identity.WITHHELD:
            # Editing them would show the identity with no reason given.
            for name in ("text", "identity", "name", "cpf", "contact"):
                del self.fields[name]

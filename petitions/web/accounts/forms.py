"""The forms that describe an account, for its owner and for administrators."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from petitions.office.models import Unit, User
from petitions.web.forms import Checkboxes, DateInput

ROLE_HELP = {
    "is_clerk": _("Registers petitions, and reads those of their units that are not secret."),
    "is_aide": _("Does what a clerk does, and prepares decisions for a prosecutor to confirm."),
    "is_prosecutor": _("Validates and forwards their units' petitions, secret ones included."),
    "is_manager": _("Sees statistics, the roster and the audit trail. Reads no petition."),
    "is_administrator": _("Manages accounts, areas, rules and models. Reads no petition."),
}
ROLE_FIELDS = list(ROLE_HELP)


class AbsenceForm(forms.ModelForm):
    """What people may change for themselves."""

    class Meta:
        model = User
        fields = ["phone", "absent_until", "substitute"]
        widgets = {"absent_until": DateInput}
        help_texts = {
            "phone": _("Clerks see a prosecutor's number when a petition is urgent."),
            "absent_until": _("The absence starts as soon as it is saved, and includes this day."),
            "substitute": _("Meanwhile, this prosecutor reads and decides for the absent one's units."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        prosecutors = User.objects.prosecutors().exclude(pk=self.instance.pk)
        substitute: Any = self.fields["substitute"]
        substitute.queryset, substitute.empty_label = prosecutors, _("Nobody")


class UserForm(AbsenceForm):
    units = Checkboxes(Unit.objects.none(), required=False, label=_("Units"))

    class Meta(AbsenceForm.Meta):
        fields = ["name", "username", "email", "is_system", *ROLE_FIELDS, "units", *AbsenceForm.Meta.fields]
        help_texts = AbsenceForm.Meta.help_texts | ROLE_HELP
        error_messages = {"username": {"unique": _("Another account already has this username.")}}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        offered = Unit.objects.filter(outside=False, active=True)
        units: Any = self.fields["units"]
        # A deactivated unit stays only for those who have it: they still read its past petitions.
        units.queryset = offered | Unit.objects.filter(pk__in=[unit.pk for unit in self.initial.get("units", [])])
        if self.instance.pk:
            del self.fields["is_system"]
            if self.instance.uses_single_sign_on:
                for name in self.fields.keys() - AbsenceForm.Meta.fields:
                    self.fields[name].disabled = True
        elif offered.count() == 1:
            self.initial["units"] = list(offered)

    def clean(self) -> None:
        super().clean()
        chosen = self.cleaned_data
        if self.fields["units"].disabled:
            return
        if not any(chosen.get(role) for role in ROLE_FIELDS):
            self.add_error(None, _("Choose at least one role."))
        if any(map(chosen.get, ("is_clerk", "is_aide", "is_prosecutor"))) and not chosen.get("units"):
            self.add_error("units", _("Clerks, aides and prosecutors need at least one unit."))

"""What a citizen fills in."""

import re
import uuid
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict
from django.utils.formats import number_format
from django.utils.functional import lazy
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.portal.submission import Report
from petitions.records.models import Identity
from petitions.records.validators import MAX_CHARACTERS, validate_account, validate_cpf
from petitions.web.portal.uploads import FilesField

PERSONAL = ("name", "cpf", "email", "phone", "safe")


def _option(title: Any, detail: Any) -> Any:
    template = '<span><strong>{}</strong> <span class="help">{}</span></span>'
    return lazy(format_html, SafeString)(template, title, detail)


def _text_help() -> str:
    message = gettext(
        "In your own words: what happened, when, at what address, and who is involved. Up to %(limit)s characters."
    )
    return message % {"limit": number_format(MAX_CHARACTERS, force_grouping=True)}


class ReportForm(forms.Form):
    use_required_attribute = False  # our own messages say more than the browser's, and stay on the page

    ticket = forms.UUIDField(required=False, widget=forms.HiddenInput)
    proof = forms.CharField(required=False, widget=forms.HiddenInput)
    turn = forms.CharField(required=False, widget=forms.HiddenInput)
    text = forms.CharField(
        label=_("What happened?"),
        help_text=lazy(_text_help, str)(),
        strip=False,
        validators=[validate_account],
        widget=forms.Textarea(attrs={"rows": 8, "aria-required": "true"}),
        error_messages={"required": _("Write what happened.")},
    )
    municipality = forms.CharField(
        label=_("In which city? (optional)"),
        max_length=100,
        required=False,
        widget=forms.TextInput(attrs={"list": "municipalities"}),
    )
    identity = forms.ChoiceField(
        label=_("Do you want to say who you are?"),
        widget=forms.RadioSelect,
        error_messages={"required": _("Choose whether to say who you are.")},
        choices=[
            (Identity.IDENTIFIED, _option(_("Yes"), _("Those who handle the case will see your name."))),
            (
                Identity.WITHHELD,
                _option(
                    _("Yes, but keep it secret"),
                    _("Only a prosecutor can see your name, and each time is recorded."),
                ),
            ),
            (
                Identity.ANONYMOUS,
                _option(_("No, stay anonymous"), _("We keep no name, contact or internet address.")),
            ),
        ],
    )
    name = forms.CharField(label=_("Your name"), max_length=200, required=False)
    cpf = forms.CharField(
        label=_("CPF (optional)"),
        max_length=14,
        required=False,
        validators=[validate_cpf],
        widget=forms.TextInput(attrs={"inputmode": "numeric"}),
    )
    email = forms.EmailField(label=_("E-mail (optional)"), max_length=150, required=False)
    phone = forms.CharField(
        label=_("Phone, with area code (optional)"), max_length=30, required=False, widget=forms.TelInput
    )
    safe = forms.TypedChoiceField(
        label=_("Is it safe for us to write or call?"),
        help_text=_("If someone else can see your messages and that puts you at risk, answer no."),
        choices=[("yes", _("Yes, it is safe")), ("no", _("No, do not write or call"))],
        coerce="yes".__eq__,
        empty_value=None,
        required=False,
        widget=forms.RadioSelect,
    )
    files = FilesField()  # type: ignore[assignment]

    def __init__(self, data: QueryDict | None = None, files: MultiValueDict | None = None, **options: Any) -> None:
        if data is not None:
            data = data.copy()
            # Hidden fields, so neither they nor a mistake in them counts.
            for name in PERSONAL if data.get("identity") == Identity.ANONYMOUS else ():
                data.pop(name, None)
        super().__init__(data, files, **options)

    def clean_phone(self) -> str:
        phone = self.cleaned_data["phone"]
        if phone and not (re.fullmatch(r"[0-9 ()+.-]+", phone) and 8 <= len(re.findall(r"\d", phone)) <= 15):
            raise forms.ValidationError(gettext("Write the phone in digits, such as (41) 99999-0000."))
        return phone

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("identity") in (Identity.IDENTIFIED, Identity.WITHHELD):
            if data.get("name") == "":
                self.add_error("name", gettext("Write your name, or choose to stay anonymous."))
            if (self.data.get("email") or self.data.get("phone")) and data.get("safe", "") is None:
                self.add_error("safe", gettext("Say whether it is safe for us to write or call."))
        return data

    def report(self) -> Report:
        data = self.cleaned_data
        return Report(
            ticket=data["ticket"] or uuid.uuid4(),
            contact=", ".join(filter(None, [data["email"], data["phone"]])),
            safe_to_write=data["safe"],
            **{name: data[name] for name in ("text", "identity", "municipality", "name", "cpf", "files")},
        )

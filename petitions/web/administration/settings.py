from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from petitions.administration import configuration
from petitions.office import readiness
from petitions.office.models import Office
from petitions.records.validators import MAX_CHARACTERS
from petitions.screening.phrases import match
from petitions.web.forms import cleaned, posted, textarea
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import edit, success


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Office
        fields = [
            "name", "deadline_days", "extension_days", "claim_minutes", "escalation_minutes", "blind_percent",
            "digest_hour",
        ]  # fmt: skip
        help_texts = {
            "name": _("Printed on the citizen's receipt."),
            "deadline_days": _("Counted from receipt. Petitions already registered keep their deadline."),
            "blind_percent": _("These are shown without suggestions, which is how accuracy is measured."),
        }


class PhrasesForm(forms.ModelForm):
    class Meta:
        model = Office
        fields = ["urgent_phrases", "secret_phrases"]
        widgets = {"urgent_phrases": textarea(16), "secret_phrases": textarea(16)}


class PhraseTestForm(PhrasesForm):
    text = forms.CharField(label=_("Text to try"), max_length=MAX_CHARACTERS, required=False, widget=textarea(3))


def general(request: StaffRequest) -> HttpResponse:
    context = {"problems": readiness.warnings(), "mail_is_set_up": settings.MAIL_IS_SET_UP}
    return _edit(request, SettingsForm, "office_settings", "administration/settings.html", **context)


def phrases(request: StaffRequest) -> HttpResponse:
    return _edit(request, PhrasesForm, "phrases", "administration/phrases.html", trial=PhraseTestForm())


def _edit(request: StaffRequest, form_class: type[forms.ModelForm], *page: str, **context: Any) -> HttpResponse:
    form = form_class(posted(request), instance=Office.get())
    return edit(request, form, lambda: configuration.save_settings(request.user, form.instance), *page, **context)


def try_phrases(request: StaffRequest) -> HttpResponse:
    """Uses the lists as they stand on the page, saved or not. The text is not stored."""
    values = cleaned(PhraseTestForm, request.POST)
    text = values.pop("text")
    context = {"tried": bool(text), **match(Office(**values), text)._asdict()}
    return render(request, "administration/phrases.html#verdict", context)


def send_test_mail(request: StaffRequest) -> HttpResponse:
    configuration.send_test_mail(request.user)
    return success(
        request, _("A test message was sent to %(address)s.") % {"address": request.user.email}, "office_settings"
    )

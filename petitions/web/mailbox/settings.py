"""The mailbox's settings, and how it is doing."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.answers.models import AnswerSettings
from petitions.mailbox import configuration, health
from petitions.mailbox.models import Mailbox, Pending, TrayMessage
from petitions.office.models import Unit
from petitions.web.forms import DateInput, posted
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import edit, success

STUCK_SHOWN = 10


class MailboxForm(forms.ModelForm):
    unit = forms.ModelChoiceField(
        Unit.objects.filter(active=True, outside=False), label=_("unit that receives them")
    )
    secret = forms.CharField(
        label=_("password or client secret"),
        required=False,
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text=_("It is stored encrypted, and never shown. Leave it blank to keep the one that is stored."),
    )

    class Meta:
        model = Mailbox
        fields = configuration.SETTINGS
        widgets = {"since": DateInput()}
        help_texts = {
            "since": _("Earlier messages are left alone. No message is ever taken twice."),
            "host": _("For Microsoft 365, outlook.office365.com."),
            "username": _("Usually its e-mail address."),
        }


def mailbox(request: StaffRequest) -> HttpResponse:
    form = MailboxForm(posted(request), instance=Mailbox.get())

    def save() -> None:
        configuration.save_settings(request.user, **form.cleaned_data)

    return edit(request, form, save, "mailbox_settings", "mailbox/settings.html", **_state())


def state(request: StaffRequest) -> HttpResponse:
    return render(request, "mailbox/settings.html#state", _state())


def try_now(request: StaffRequest) -> HttpResponse:
    configuration.try_now(request.user)
    return success(request, gettext("The mailbox will be tried again in a moment."), "mailbox_settings")


def _state() -> dict[str, Any]:
    stored, answers = Mailbox.get(), AnswerSettings.get()
    return {
        "mailbox": stored,
        "failure": stored and health.failure_of(stored),
        "pending": Pending.objects.count(),
        "stuck": Pending.stuck()[:STUCK_SHOWN],
        "in_tray": TrayMessage.objects.waiting().count(),
        "lacks_reply_address": answers.enabled and not answers.reply_to,
    }

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from petitions.administration import configuration
from petitions.office import readiness
from petitions.office.models import Office, Role
from petitions.records.validators import MAX_CHARACTERS
from petitions.screening.phrases import match
from petitions.web.administration.editing import edit
from petitions.web.forms import cleaned, posted, textarea
from petitions.web.permissions import StaffRequest, roles_required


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


@roles_required(Role.ADMINISTRATOR)
def general(request: StaffRequest) -> HttpResponse:
    form = SettingsForm(posted(request), instance=Office.get())
    return edit(
        request,
        form,
        lambda: configuration.save_settings(request.user, form.instance),
        back="office_settings",
        template="administration/settings.html",
        problems=readiness.warnings(),
        mail_is_set_up=settings.MAIL_IS_SET_UP,
    )


@roles_required(Role.ADMINISTRATOR)
def phrases(request: StaffRequest) -> HttpResponse:
    form = PhrasesForm(posted(request), instance=Office.get())
    return edit(
        request,
        form,
        lambda: configuration.save_settings(request.user, form.instance),
        back="phrases",
        template="administration/phrases.html",
        trial=PhraseTestForm(),
    )


@roles_required(Role.ADMINISTRATOR)
@require_POST
def try_phrases(request: StaffRequest) -> HttpResponse:
    """Uses the lists as they stand on the page, saved or not. The text is not stored."""
    values = cleaned(PhraseTestForm, request.POST)
    text = values.pop("text")
    context = {"tried": bool(text), **match(Office(**values), text)._asdict()}
    return render(request, "administration/phrases.html#verdict", context)


@roles_required(Role.ADMINISTRATOR)
@require_POST
def send_test_mail(request: StaffRequest) -> HttpResponse:
    configuration.send_test_mail(request.user)
    messages.success(request, _("A test message was sent to %(address)s.") % {"address": request.user.email})
    return redirect("office_settings")


urlpatterns = [
    path("configuracoes/", general, name="office_settings"),
    path("configuracoes/expressoes/", phrases, name="phrases"),
    path("configuracoes/expressoes/testar/", try_phrases, name="phrases_try"),
    path("configuracoes/email/testar/", send_test_mail, name="mail_try"),
]

from django import forms
from django.conf import settings
from django.http import Http404, HttpResponse
from django.utils.translation import gettext_lazy as _

from petitions.answers import configuration, wording
from petitions.answers.models import AnswerSettings, Kind, Template
from petitions.web.forms import posted, textarea
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import edit, success


class SettingsForm(forms.ModelForm):
    class Meta:
        model = AnswerSettings
        fields = ["enabled", "wait_minutes", "appeal_days", "reply_to"]
        help_texts = {
            "enabled": _("Citizens get a secret code and notices. Nothing is sent about what happened before."),
            "wait_minutes": _("A decision that is undone within this time is never announced."),
            "appeal_days": _("Counted from the day on which the citizen gets the notice of closing."),
            "reply_to": _("The mailbox that Triagem reads, if there is one. Replies then join their petitions."),
        }


class TemplateForm(forms.ModelForm):
    class Meta:
        model = Template
        fields = ["subject", "body"]
        widgets = {"body": textarea(14)}


def general(request: StaffRequest) -> HttpResponse:
    form = SettingsForm(posted(request), instance=AnswerSettings.get())
    edited = set(Template.objects.values_list("kind", flat=True))
    return edit(
        request,
        form,
        lambda: configuration.save_settings(request.user, form.instance),
        "answer_settings",
        "answers/settings.html",
        kinds=[(kind, kind in edited) for kind in Kind],
        mail_is_set_up=settings.MAIL_IS_SET_UP,
        status_link=wording.link_to(wording.STATUS_PATH),
    )


def template(request: StaffRequest, kind: str) -> HttpResponse:
    form = TemplateForm(posted(request), instance=wording.template_of(_kind(kind)))
    return edit(
        request,
        form,
        lambda: configuration.save_template(request.user, form.instance),
        "answer_settings",
        "answers/template.html",
        title=Kind(kind).label,
        sample=wording.sample(form.instance),
        names=[(f"{{{name}}}", wording.MEANINGS[name]) for name in wording.names_in(kind)],
    )


def reset_template(request: StaffRequest, kind: str) -> HttpResponse:
    configuration.reset_template(request.user, _kind(kind))
    return success(request, _("Saved."), "answer_template", kind)


def _kind(value: str) -> Kind:
    if value not in Kind:
        raise Http404
    return Kind(value)

"""The administrator's page for the public form."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from petitions.answers.models import AnswerSettings
from petitions.office.models import Unit
from petitions.portal import configuration
from petitions.portal.models import Portal
from petitions.web.forms import posted
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import edit


class PortalForm(forms.ModelForm):
    new_crest = forms.FileField(
        label=_("Crest"),
        required=False,
        help_text=_("A PNG, JPEG, WebP or GIF picture of up to 5 MB, shown beside the office's name."),
        widget=forms.FileInput(attrs={"accept": "image/png,image/jpeg,image/webp,image/gif"}),
    )
    remove_crest = forms.BooleanField(label=_("Remove the crest"), required=False)

    class Meta:
        model = Portal
        fields = ["is_on", "unit", "by_place", "privacy_contact", "exit_url"]
        help_texts = {
            "by_place": _(
                "Where the comarca has a general routing rule, and its unit has a prosecutor. "
                "The other reports go to the unit above."
            ),
            "privacy_contact": _("Shown in the form's privacy notice."),
            "exit_url": _("An everyday site, such as a search engine or the news."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["unit"].queryset = Unit.objects.filter(active=True, outside=False)  # type: ignore[attr-defined]
        if not self.instance.crest:
            del self.fields["remove_crest"]


def page(request: StaffRequest) -> HttpResponse:
    form = PortalForm(posted(request), request.FILES or None, instance=Portal.get())

    def save() -> None:
        crest, remove = form.cleaned_data["new_crest"], form.cleaned_data.get("remove_crest", False)
        configuration.save(request.user, form.instance, crest, remove_crest=remove)

    context = {
        "saved": Portal.get(),
        "address": settings.TRIAGEM_PUBLIC_URL + reverse("portal_form"),
        "has_own_host": settings.TRIAGEM_PUBLIC_URL != settings.TRIAGEM_URL,
        "lacks_proxy_header": request.is_secure() and not settings.TRIAGEM_PROXY_HEADER,
        "gives_answers": AnswerSettings.get().enabled,
    }
    return edit(request, form, save, "channels", "portal/settings.html", **context)

"""Tokens for other systems."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from petitions.api import tokens
from petitions.api.models import Scope, Token
from petitions.office.models import User
from petitions.web.forms import DateInput, posted, refusal_on
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import success


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("Which system will use it."))
    user = forms.ModelChoiceField(
        User.objects.none(), label=_("Acts as"), empty_label=None, help_text=_("You, or a system account.")
    )
    scopes = forms.MultipleChoiceField(
        label=_("Permissions"), choices=Scope.choices, widget=forms.CheckboxSelectMultiple
    )
    expires = forms.DateField(
        label=_("Valid until"),
        required=False,
        widget=DateInput,
        help_text=_("Leave it blank for no end date."),
    )

    def __init__(self, actor: User, data: Any = None) -> None:
        super().__init__(data)
        account: Any = self.fields["user"]
        account.queryset = tokens.accounts_for(actor).order_by("-is_system", "-pk")


def list_tokens(request: StaffRequest) -> HttpResponse:
    form, secret = TokenForm(request.user, posted(request)), None
    if form.is_valid():
        with refusal_on(form):
            secret = tokens.issue(request.user, **form.cleaned_data)
            form = TokenForm(request.user)
    listed = Token.objects.select_related("user").order_by("revoked", "-pk")
    return render(request, "api/tokens.html", {"form": form, "secret": secret, "tokens": listed})


def revoke(request: StaffRequest, pk: int) -> HttpResponse:
    tokens.revoke(request.user, pk)
    return success(request, _("Token revoked."), "api_tokens")

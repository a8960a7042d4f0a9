"""Tokens for other systems."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from petitions.api import tokens
from petitions.api.models import Scope, Token
from petitions.office.models import Role, User
from petitions.web.forms import DateInput, posted, refusal_on
from petitions.web.permissions import StaffRequest, roles_required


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


@roles_required(Role.ADMINISTRATOR)
def list_tokens(request: StaffRequest) -> HttpResponse:
    form, secret = TokenForm(request.user, posted(request)), None
    if form.is_valid():
        with refusal_on(form):
            secret = tokens.issue(request.user, **form.cleaned_data)
            form = TokenForm(request.user)
    listed = Token.objects.select_related("user").order_by("revoked", "-pk")
    return render(request, "api/tokens.html", {"form": form, "secret": secret, "tokens": listed})


@roles_required(Role.ADMINISTRATOR)
@require_POST
def revoke(request: StaffRequest, pk: int) -> HttpResponse:
    tokens.revoke(request.user, pk)
    messages.success(request, _("Token revoked."))
    return redirect("api_tokens")


urlpatterns = [
    path("tokens/", list_tokens, name="api_tokens"),
    path("tokens/<int:pk>/revogar/", revoke, name="api_token_revoke"),
]

"""Which of the identity provider's groups give which roles and units."""

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from petitions.accounts import groups, single_sign_on
from petitions.accounts.models import GroupGrant
from petitions.office.models import Role, Unit
from petitions.web.forms import posted, refusal_on
from petitions.web.permissions import StaffRequest
from petitions.web.shortcuts import success


class GrantForm(forms.ModelForm):
    role = forms.ChoiceField(label=_("Role"), choices=[("", "—"), *Role.choices], required=False)
    unit = forms.ModelChoiceField(
        Unit.objects.filter(outside=False, active=True), label=_("Unit"), required=False, empty_label="—"
    )

    class Meta:
        model = GroupGrant
        fields = ["group", "role", "unit"]
        help_texts = {"group": _("As the provider sends it: /promotores, or its object ID in Entra ID.")}


def list_groups(request: StaffRequest) -> HttpResponse:
    form = GrantForm(posted(request))
    if form.is_valid():
        with refusal_on(form):
            groups.grant(request.user, **form.cleaned_data)
            return success(request, _("Saved. It applies from each person's next sign-in."), "sign_on_groups")
    context = {
        "form": form,
        "grants": GroupGrant.objects.select_related("unit"),
        "issuer": settings.OIDC_ISSUER,
        "callback": settings.TRIAGEM_URL + reverse("openid_connect_callback", args=[single_sign_on.PROVIDER]),
    }
    return render(request, "users/groups.html", context)


def withdraw(request: StaffRequest, pk: int) -> HttpResponse:
    groups.withdraw(request.user, pk)
    return success(request, _("Saved. It applies from each person's next sign-in."), "sign_on_groups")

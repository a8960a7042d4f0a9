"""Which of the identity provider's groups give which roles and units."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from petitions.accounts import groups, single_sign_on
from petitions.accounts.models import GroupGrant
from petitions.office.models import Role, Unit
from petitions.web.forms import posted, refusal_on
from petitions.web.permissions import StaffRequest, roles_required


class GrantForm(forms.ModelForm):
    role = forms.ChoiceField(label=_("Role"), choices=[("", "—"), *Role.choices], required=False)
    unit = forms.ModelChoiceField(
        Unit.objects.filter(outside=False, active=True), label=_("Unit"), required=False, empty_label="—"
    )

    class Meta:
        model = GroupGrant
        fields = ["group", "role", "unit"]
        help_texts = {"group": _("As the provider sends it: /promotores, or its object ID in Entra ID.")}


@roles_required(Role.ADMINISTRATOR)
def list_groups(request: StaffRequest) -> HttpResponse:
    form = GrantForm(posted(request))
    if form.is_valid():
        with refusal_on(form):
            groups.grant(request.user, **form.cleaned_data)
            messages.success(request, _("Saved. It applies from each person's next sign-in."))
            return redirect("sign_on_groups")
    context = {
        "form": form,
        "grants": GroupGrant.objects.select_related("unit"),
        "issuer": settings.OIDC_ISSUER,
        "callback": settings.TRIAGEM_URL + reverse("openid_connect_callback", args=[single_sign_on.PROVIDER]),
    }
    return render(request, "users/groups.html", context)


@roles_required(Role.ADMINISTRATOR)
@require_POST
def withdraw(request: StaffRequest, pk: int) -> HttpResponse:
    groups.withdraw(request.user, pk)
    messages.success(request, _("Saved. It applies from each person's next sign-in."))
    return redirect("sign_on_groups")


urlpatterns = [
    path("usuarios/grupos/", list_groups, name="sign_on_groups"),
    path("usuarios/grupos/<int:pk>/remover/", withdraw, name="sign_on_group_withdraw"),
]

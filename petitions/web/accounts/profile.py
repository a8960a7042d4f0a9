"""A person's own account: absence, password and two-step verification."""

from functools import wraps
from typing import Any

from allauth.account import views as account
from allauth.mfa.recovery_codes import views as recovery
from allauth.mfa.totp import views as totp
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.accounts import staff
from petitions.lib.errors import Refusal
from petitions.office.models import Role, User
from petitions.web.accounts.forms import AbsenceForm
from petitions.web.forms import posted
from petitions.web.permissions import StaffRequest, View, roles_required


@roles_required(*Role)
def profile(request: StaffRequest) -> HttpResponse:
    form = AbsenceForm(posted(request), instance=User.objects.get(pk=request.user.pk))
    if form.is_valid():
        staff.change_own(request.user, **form.cleaned_data)
        messages.success(request, _("Profile saved."))
        return redirect("profile")
    context = {
        "form": form,
        "single_sign_on": bool(settings.OIDC_ISSUER),
        "has_totp": is_mfa_enabled(request.user),
        "covering": User.objects.people().filter(substitute=request.user, absent_until__gte=timezone.localdate()),
    }
    return render(request, "account/profile.html", context)


def for_local_accounts(view: View) -> View:
    @roles_required(*Role)
    @wraps(view)
    def wrapper(request: StaffRequest, **arguments: Any) -> HttpResponseBase:
        if not request.user.has_usable_password():
            raise Refusal(_("Your password and verification are managed by single sign-on."))
        return view(request, **arguments)

    return wrapper


urlpatterns = [
    path("perfil/", profile, name="profile"),
    path("perfil/", profile, name="mfa_index"),  # where allauth's pages return to
    path("perfil/senha/", for_local_accounts(account.password_change), name="account_change_password"),
    path("perfil/confirmar/", for_local_accounts(account.reauthenticate), name="account_reauthenticate"),
    path("perfil/duas-etapas/ativar/", for_local_accounts(totp.activate_totp), name="mfa_activate_totp"),
    path("perfil/duas-etapas/desativar/", for_local_accounts(totp.deactivate_totp), name="mfa_deactivate_totp"),
    path(
        "perfil/duas-etapas/codigos/",
        for_local_accounts(recovery.view_recovery_codes),
        name="mfa_view_recovery_codes",
    ),
]

"""A person's own account: absence, password and two-step verification."""

from functools import wraps
from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from petitions.accounts import staff
from petitions.lib.errors import Refusal
from petitions.office.models import User
from petitions.web.accounts.forms import AbsenceForm
from petitions.web.forms import posted
from petitions.web.permissions import StaffRequest, View
from petitions.web.shortcuts import success


def profile(request: StaffRequest) -> HttpResponse:
    form = AbsenceForm(posted(request), instance=User.objects.get(pk=request.user.pk))
    if form.is_valid():
        staff.change_own(request.user, **form.cleaned_data)
        return success(request, _("Profile saved."), "profile")
    context = {
        "form": form,
        "single_sign_on": bool(settings.OIDC_ISSUER),
        "has_totp": is_mfa_enabled(request.user),
        "covering": User.objects.people().filter(substitute=request.user, absent_until__gte=timezone.localdate()),
    }
    return render(request, "account/profile.html", context)


def local_only(view: View) -> View:
    @wraps(view)
    def wrapper(request: StaffRequest, **arguments: Any) -> HttpResponseBase:
        if not request.user.has_usable_password():
            raise Refusal(_("Your password and verification are managed by single sign-on."))
        return view(request, **arguments)

    return wrapper

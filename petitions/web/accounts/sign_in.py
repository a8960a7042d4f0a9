"""Signing in and out."""

from typing import Any

from allauth.account import views as account
from allauth.account.utils import get_next_redirect_url
from allauth.core import ratelimit
from allauth.socialaccount.providers.openid_connect import views as oidc
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _
from requests import RequestException

from petitions.accounts import first_run, lockout, passwords, single_sign_on
from petitions.accounts.tasks import mail_password_link
from petitions.jobs.queues import enqueue
from petitions.office import audit
from petitions.office.models import User
from petitions.web.forms import posted
from petitions.web.shortcuts import success


class SignIn(account.LoginView):
    def get_context_data(self, **context: Any) -> dict[str, Any]:
        options = {"single_sign_on": bool(settings.OIDC_ISSUER), "first_run": first_run.is_pending()}
        return super().get_context_data(**context) | options


@login_not_required
def go_to_provider(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    return single_sign_on.redirect_to_provider(request, get_next_redirect_url(request))


@login_not_required
def sign_out(request: HttpRequest) -> HttpResponseBase:
    """Also out of the provider, or the next person at the computer would be let straight back in."""
    if settings.OIDC_ISSUER and isinstance(request.user, User) and request.user.uses_single_sign_on:
        try:
            return oidc.logout(request, provider_id=single_sign_on.PROVIDER)
        except RequestException:
            messages.warning(request, _("Close the browser to finish signing out."))
    return account.logout(request)


class ForgottenForm(forms.Form):
    login = forms.CharField(label=_("Username or e-mail"), max_length=254)


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    form = ForgottenForm(posted(request))
    if not (settings.MAIL_IS_SET_UP and form.is_valid()):
        return render(request, "account/forgot.html", {"form": form, "by_mail": settings.MAIL_IS_SET_UP})
    for user in passwords.by_username_or_email(form.cleaned_data["login"]):
        if ratelimit.consume(request, action="reset_password", key=str(user.pk)):
            enqueue(mail_password_link, user.pk)
    return success(
        request, _("If that account has an e-mail address, a link is on its way to it."), "account_login"
    )


class ChoosePassword(PasswordResetConfirmView):
    """Invitations and resets. It does not sign anyone in, which would skip two-step verification."""

    template_name = "account/choose_password.html"
    reset_url_token = "nova"
    success_url = reverse_lazy("account_login")

    def get_user(self, uidb64: str) -> User | None:
        user = super().get_user(uidb64)
        return passwords.local_people().filter(pk=user.pk).first() if user else None

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        audit.record(form.user, passwords.PASSWORD_SET)
        lockout.forget_wrong_passwords(form.user)
        messages.success(self.request, _("Password saved. Sign in with it."))
        return response

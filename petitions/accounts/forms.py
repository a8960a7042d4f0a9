"""The libraries' forms, with a one-line hint in place of their list of password rules."""

from typing import Any

from allauth.account import forms as allauth_forms
from allauth.mfa.base import forms as mfa_forms
from allauth.mfa.totp import forms as totp_forms
from django import forms
from django.contrib.auth import forms as django_forms
from django.utils.translation import gettext_lazy as _

PASSWORD_HINT = _("At least 10 characters. A few unrelated words make a good one.")


class SimpleFieldsMixin(forms.BaseForm):
    """Also drops placeholders, which only repeat the labels, and starts at the first field."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for position, (name, field) in enumerate(self.fields.items()):
            field.widget.attrs.pop("placeholder", None)
            field.widget.attrs["autofocus"] = position == 0
            if name.endswith("password1"):
                field.help_text = PASSWORD_HINT
            elif name.endswith("password2"):
                field.label, field.help_text = _("Repeat the password"), ""


class SignInForm(SimpleFieldsMixin, allauth_forms.LoginForm):
    pass


class ConfirmPasswordForm(SimpleFieldsMixin, allauth_forms.ReauthenticateForm):
    pass


class ChangePasswordForm(SimpleFieldsMixin, allauth_forms.ChangePasswordForm):
    pass


class ChoosePasswordForm(SimpleFieldsMixin, django_forms.SetPasswordForm):
    pass


class CodeForm(SimpleFieldsMixin, mfa_forms.AuthenticateForm):
    pass


class ActivateTOTPForm(SimpleFieldsMixin, totp_forms.ActivateTOTPForm):
    pass

"""Audit entries for what happens inside Django's and allauth's views, which only their signals report."""

from typing import Any

from allauth.account.signals import password_changed
from allauth.mfa import signals as mfa
from allauth.mfa.models import Authenticator
from django.contrib.auth.signals import user_logged_in, user_login_failed
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from petitions.accounts.passwords import PASSWORD_SET, TOTP_OFF, TOTP_ON
from petitions.office import audit
from petitions.office.actors import SYSTEM
from petitions.office.models import User

SIGNED_IN = audit.action("user.signed_in", _("Signed in"))
SIGN_IN_FAILED = audit.action("user.sign_in_failed", _("Failed attempt to sign in"))


@receiver(user_logged_in)
def _signed_in(user: User, **signal: Any) -> None:
    audit.record(user, SIGNED_IN)


@receiver(user_login_failed)
def _wrong_password(credentials: dict[str, str], **signal: Any) -> None:
    # An unknown name is not recorded: it is often a password typed in the wrong box.
    if user := User.objects.named(credentials["username"]).first():
        audit.record(SYSTEM, SIGN_IN_FAILED, person=user.username)


@receiver(mfa.authentication_failed)
def _wrong_code(user: User, **signal: Any) -> None:
    audit.record(SYSTEM, SIGN_IN_FAILED, person=user.username)


@receiver(password_changed)
def _password_changed(user: User, **signal: Any) -> None:
    audit.record(user, PASSWORD_SET)


@receiver([mfa.authenticator_added, mfa.authenticator_removed])
def _totp_switched(signal: Any, user: User, authenticator: Authenticator, **others: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        audit.record(user, TOTP_ON if signal is mfa.authenticator_added else TOTP_OFF, person=user.username)

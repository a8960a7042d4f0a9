"""Links with which a person chooses a password. Nobody else ever sees or sets it."""

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.accounts import lockout, sessions
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit, mail
from petitions.office.actors import Actor
from petitions.office.models import Role, User

LINK_ISSUED = audit.action("user.password_link", _("Issued a password link"))
PASSWORD_SET = audit.action("user.password_set", _("Chose a new password"))
TOTP_ON = audit.action("user.totp_on", _("Turned on two-step verification"))
TOTP_OFF = audit.action("user.totp_off", _("Turned off two-step verification"))


def local_people() -> QuerySet[User]:
    """Those who sign in with a password kept here."""
    return User.objects.people().filter(socialaccount=None)


def by_username_or_email(name_or_email: str) -> QuerySet[User]:
    named = User.objects.named(name_or_email)
    return local_people().filter(Q(pk__in=named) | Q(email__iexact=name_or_email)).exclude(email="")


def version_of(user: User) -> str:
    """Changes whenever the password is chosen or cancelled, and says nothing about it."""
    return salted_hmac("password version", user.password, algorithm="sha256").hexdigest()[:16]


@transaction.atomic
def issue_link(actor: Actor, user_id: int, *, version: str | None = None) -> str:
    """Cancel the password, its sessions and earlier links, so that no reset goes unnoticed by its owner.

    With the `version` that a page showed, a request that is sent again cancels no password chosen since.
    """
    user = _lock_other_user(actor, user_id)
    if version not in (None, version_of(user)):
        raise Conflict(
            gettext("Nothing was cancelled: a link was made, or a password chosen, since this page was opened.")
        )
    user.set_unusable_password()
    user.save(update_fields=["password"])
    audit.record(actor, LINK_ISSUED, person=user.username)
    return link_for(user)


@transaction.atomic
def remove_totp(actor: Actor, user_id: int) -> None:
    user = _lock_other_user(actor, user_id)
    if Authenticator.objects.filter(user=user).delete()[0]:
        sessions.end_all(user)  # one may be open on the phone that was lost
        lockout.forget_wrong_codes(user)
        audit.record(actor, TOTP_OFF, person=user.username)


def link_for(user: User) -> str:
    arguments = [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    return settings.TRIAGEM_URL + reverse("choose_password", args=arguments)


def mail_link(user: User, link: str) -> bool:
    if not (settings.MAIL_IS_SET_UP and user.email):
        return False
    body = gettext(
        "Your username in Triagem is %(username)s. Choose a password at this link, which works once and "
        "for three days:"
    ) % {"username": user.username}
    return mail.send(user, gettext("Triagem: choose your password"), f"{body}\n\n{link}")


def _lock_other_user(actor: Actor, user_id: int) -> User:
    actor.require(Role.ADMINISTRATOR)
    user = local_people().select_for_update(of=["self"]).filter(pk=user_id).first()
    if user is None:
        raise Refusal(gettext("This account does not sign in with a password."))
    if user == actor:
        raise Refusal(gettext("Change your own sign-in in your profile."))
    return user

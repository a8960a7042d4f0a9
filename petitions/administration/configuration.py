from collections.abc import Callable
from functools import wraps
from typing import Concatenate

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib import locks
from petitions.lib.errors import Refusal
from petitions.office import audit, mail
from petitions.office.models import Office, Role, User

CHANGED = audit.action("office.changed", _("Changed the office's settings"))


def changes_configuration[**P](
    use_case: Callable[Concatenate[User, P], None],
) -> Callable[Concatenate[User, P], None]:
    """A change to areas, units, places or rules is an administrator's, in one transaction under the lock."""

    @wraps(use_case)
    @transaction.atomic
    def locked(user: User, /, *args: P.args, **kwargs: P.kwargs) -> None:
        user.require(Role.ADMINISTRATOR)
        locks.lock_configuration()
        use_case(user, *args, **kwargs)

    return locked


@transaction.atomic
def save_settings(user: User, office: Office) -> None:
    """They apply from now on: petitions already registered keep their deadlines and flags."""
    user.require(Role.ADMINISTRATOR)
    audit.save(user, CHANGED, office)


def send_test_mail(user: User) -> None:
    user.require(Role.ADMINISTRATOR)
    if not settings.MAIL_IS_SET_UP:
        raise Refusal(gettext("E-mail is not set up."))
    if not user.email:
        raise Refusal(gettext("Your account has no e-mail address."))
    if not mail.send(user, gettext("Triagem: test message"), gettext("Triagem can send e-mail.")):
        raise Refusal(gettext("The mail server did not take the message. The system status page says why."))

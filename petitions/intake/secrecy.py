"""Software or anyone may make a petition secret. Only a prosecutor lifts that, or reveals an identity."""

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from petitions.intake import history
from petitions.intake.models import Petition, Reason
from petitions.office import audit
from petitions.office.models import Role, User

IMPOSED = audit.action("petition.secrecy_imposed", _("Made secret"))
LIFTED = audit.action("petition.secrecy_lifted", _("Lifted the secrecy"))
REVEALED = audit.action("petition.identity_revealed", _("Saw the withheld identity"))


def flag(user: User | None, petition: Petition, reason: Reason) -> None:
    if not petition.secret or petition.secret_reason == Reason.UNSCREENED:
        petition.change(secret=True, secret_reason=reason)
        history.log(user, IMPOSED, petition, reason=reason)


@transaction.atomic
def impose_secrecy(user: User, petition_id: int) -> None:
    flag(user, Petition.objects.visible_to(user).lock(petition_id), Reason.PERSON)


@transaction.atomic
def lift_secrecy(user: User, petition_id: int, reason: str) -> None:
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.answered_for_by(user).lock(petition_id)
    if petition.secret:
        history.log_with_reason(user, LIFTED, petition, reason)
        petition.change(secret=False, secret_reason=Reason.PERSON)


@transaction.atomic
def reveal_identity(user: User, petition_id: int, reason: str) -> Petition:
    """Log the reason. The caller may then show the name, CPF, contact and whole text, this once."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    history.log_with_reason(user, REVEALED, petition, reason)
    return petition

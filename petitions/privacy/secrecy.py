"""What people do about secrecy: anyone imposes it, and a prosecutor lifts it or sees a withheld identity."""

from django.db import transaction
from django.utils.translation import gettext

from petitions.lib.errors import Refusal
from petitions.office.models import Role, User
from petitions.records import history, secrecy
from petitions.records.models import Petition, Reason


@transaction.atomic
def impose_secrecy(user: User, petition_id: int) -> None:
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if petition.secret and not petition.secret_until_screened:
        history.require_repeat(user, petition, secrecy.IMPOSED)
    else:
        secrecy.flag(user, petition, Reason.PERSON)


@transaction.atomic
def lift_secrecy(user: User, petition_id: int, reason: str) -> None:
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.decidable_by(user).lock(petition_id)
    if petition.secret_until_screened:
        raise Refusal(gettext("This petition has not been screened yet. It opens by itself if nothing is found."))
    if petition.secret:
        secrecy.lift(user, petition, reason)
    else:
        history.require_repeat(user, petition, secrecy.LIFTED, note=reason)


@transaction.atomic
def reveal_identity(user: User, petition_id: int, reason: str) -> Petition:
    """Log the reason. The caller may then show the name, CPF, contact and whole text, this once."""
    user.require(Role.PROSECUTOR)
    petition = Petition.objects.visible_to(user).lock(petition_id)
    history.log_with_reason(user, secrecy.REVEALED, petition, reason)
    return petition

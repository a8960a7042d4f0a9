"""Software or anyone may make a petition secret. Only a prosecutor lifts that, or reveals an identity."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office import audit
from petitions.office.actors import SYSTEM, Actor
from petitions.office.models import Area, Role, User
from petitions.records import history
from petitions.records.models import Petition, PetitionQuerySet, Reason

IMPOSED = audit.action("petition.secrecy_imposed", _("Made secret"))
LIFTED = audit.action("petition.secrecy_lifted", _("Lifted the secrecy"))
REVEALED = audit.action("petition.identity_revealed", _("Saw the withheld identity"))

CHUNK = 2000


def flag(actor: Actor, petition: Petition, reason: Reason) -> None:
    if not petition.secret or petition.secret_reason == Reason.UNSCREENED:
        petition.change(secret=True, secret_reason=reason)
        history.log(actor, IMPOSED, petition, reason=reason)


def flag_by_area(petitions: PetitionQuerySet) -> None:
    """Catch up with areas that have become secret, in the caller's transaction. A prosecutor's lifting stands."""
    codes = Area.objects.always_secret()
    exposed = petitions.filter(Q(secret=False, secret_reason="") | Q(secret_reason=Reason.UNSCREENED))
    filed = exposed.filter(Q(area__in=codes) | Q(clerk_area__in=codes) | Q(imported_area__in=codes))
    # The two databases share no way to look inside a JSON list.
    secondary = exposed.exclude(secondary_areas=[]).values_list("pk", "secondary_areas")
    ids = sorted({*filed.values_list("pk", flat=True), *(pk for pk, areas in secondary if codes & set(areas))})
    for start in range(0, len(ids), CHUNK):
        chunk = Petition.objects.filter(pk__in=ids[start : start + CHUNK])
        chunk.update(secret=True, secret_reason=Reason.AREA, updated=timezone.now())
    audit.record_each(SYSTEM, IMPOSED, ids, reason=Reason.AREA)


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

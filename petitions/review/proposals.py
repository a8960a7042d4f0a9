"""An aide prepares a decision, which a prosecutor confirms or overrules.

A proposal is no decision: it changes neither the petition's area nor its state, and nothing learns from it. Nor
does it delay a prosecutor, who may take any petition, even one that an aide has open.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.models import Area, Office, Role, User
from petitions.records import history, secrecy
from petitions.records.models import Petition, PetitionQuerySet, Reason, State
from petitions.review.labelling import Choice
from petitions.review.models import Proposal, Reservation

PROPOSED = audit.action("petition.proposed", _("Proposed a decision"))
WITHDRAWN = audit.action("petition.proposal_withdrawn", _("Withdrew the proposal"))


def within_reach(user: User) -> PetitionQuerySet:
    """An urgent or secret petition goes straight to a prosecutor. So does a blind one, which must have no hint."""
    if not user.has_role(Role.AIDE):
        return Petition.objects.none()
    own = Petition.objects.known_to(user).filter(unit__in=user.unit_ids, state=State.WAITING)
    return own.filter(urgent=False, secret=False, blind=False)


def to_prepare(user: User) -> PetitionQuerySet:
    return within_reach(user).exclude(proposal__revision=F("revision"))


def current(petition: Petition) -> Proposal | None:
    """A proposal lapses when the petition changes, as its aide has not read what is there now."""
    proposals = Proposal.objects.filter(petition=petition, revision=petition.revision)
    return None if petition.blind else proposals.select_related("user", "area").first()


def carry_over(petition: Petition, revision: int) -> None:
    """Keep the proposal made at `revision` through a change that added nothing to read."""
    Proposal.objects.filter(petition=petition, revision=revision).update(revision=petition.revision)


@transaction.atomic
def reserve(user: User, petition_id: int) -> Petition | None:
    """Keep other aides off it for a while. None if one of them has it, or it needs no preparing any more."""
    petition, now = within_reach(user).lock_if_any(petition_id), timezone.now()
    if petition is None or Reservation.objects.filter(pk=petition_id, until__gt=now).exclude(user=user).exists():
        return None
    Reservation.objects.filter(user=user).delete()
    Reservation(petition=petition, user=user, until=now + timedelta(minutes=Office.get().claim_minutes)).save()
    audit.record(user, history.OPENED, petition_id)
    return petition


@transaction.atomic
def propose(user: User, petition_id: int, revision: int, choice: Choice, note: str = "") -> Proposal:
    """`revision` is the one on the screen. An aide may replace their own proposal, and a retry returns it."""
    user.require(Role.AIDE)
    petition = Petition.objects.known_to(user).filter(unit__in=user.unit_ids).lock_if_any(petition_id)
    proposal = Proposal(user=user, revision=revision, area=choice.area, outcome=choice.outcome or "")
    if petition is None or petition.revision != revision:
        raise Conflict(gettext("The petition was decided, moved or changed after you opened it."))
    proposal.petition, proposal.secondary_areas = petition, choice.secondary_codes(petition)
    if earlier := current(petition):
        if earlier.user != user:
            raise Conflict(gettext("%(who)s has already prepared this petition.") % {"who": earlier.user})
        if _says_the_same(earlier, proposal) and history.has_note(user, petition, note):
            return earlier
    if not within_reach(user).contains(petition):
        raise Conflict(gettext("This petition goes straight to a prosecutor."))
    if choice.further_reason:
        raise Refusal(gettext("Only a prosecutor closes a petition for this reason."))

    codes = {proposal.area_id, *proposal.secondary_areas}
    Area.objects.require_active(codes - set(petition.secondary_areas))
    proposal.save()
    history.log(user, PROPOSED, petition, note, area=proposal.area_id, outcome=proposal.outcome)
    if codes & Area.objects.always_secret():
        secrecy.flag(user, petition, Reason.PERSON)
    return proposal


@transaction.atomic
def withdraw(user: User, petition_id: int) -> None:
    user.require(Role.AIDE)
    if (petition := within_reach(user).lock_if_any(petition_id)) is None:
        raise Conflict(gettext("A prosecutor has it now, so the proposal can no longer be withdrawn."))
    if Proposal.objects.filter(petition=petition, user=user).delete()[0]:
        history.log(user, WITHDRAWN, petition)
    else:
        history.require_repeat(user, petition, WITHDRAWN)


def _says_the_same(one: Proposal, other: Proposal) -> bool:
    same_choice = (one.area_id, one.outcome) == (other.area_id, other.outcome)
    return same_choice and set(one.secondary_areas) == set(other.secondary_areas)

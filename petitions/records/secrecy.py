"""The only writer of a petition's secrecy. Software or anyone may impose it; only a prosecutor lifts it.

A petition is secret from the start, with the reason UNSCREENED, until screening finds nothing sensitive in it.
"""

from datetime import datetime
from itertools import batched

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.office import audit
from petitions.office.actors import SYSTEM, Actor
from petitions.office.models import Area, User
from petitions.records import history, parts
from petitions.records.models import Part, Petition, PetitionQuerySet, Reason, State

IMPOSED = audit.action("petition.secrecy_imposed", _("Made secret"))
LIFTED = audit.action("petition.secrecy_lifted", _("Lifted the secrecy"))
REVEALED = audit.action("petition.identity_revealed", _("Saw the withheld identity"))

CHUNK = 2000
# Screening, an undo and a release end these, so a later one in the list or any other reason replaces them.
_PASSING = (Reason.UNSCREENED, Reason.AREA, Reason.STAFF)


def flag(actor: Actor, petition: Petition, reason: Reason) -> None:
    """Make a locked petition secret. Software does not overrule a prosecutor who lifted the secrecy."""
    if _impose(actor, petition, reason):
        spread(actor, petition)


def spread(actor: Actor, petition: Petition) -> None:
    """To the petitions that a secret one was split from, which hold its words.

    A person's act also reaches its parts. What software or an area imposed does not: each part is judged alone.
    """
    linked, reason = {original.pk for original in parts.originals_of(petition)}, Reason.INHERITED
    if petition.secret_reason == Reason.PERSON:
        linked, reason = linked | parts.descendants([petition.pk]), Reason.PERSON
    for other in parts.lock_all(linked):
        _impose(actor, other, reason)
    spread_to_withdrawn(actor, petition)


def spread_to_withdrawn(actor: Actor, petition: Petition) -> None:
    """The parts of an undone split still hold a secret petition's words, and nobody will judge them again."""
    if others := parts.family([petition.pk]) - {petition.pk}:
        for other in parts.lock_all(others):
            if other.state == State.WITHDRAWN:
                _impose(actor, other, Reason.INHERITED)


def _impose(actor: Actor, petition: Petition, reason: Reason) -> bool:
    if petition.secret:
        weaker = _PASSING[: _PASSING.index(reason)] if reason in _PASSING else _PASSING
        applies = petition.secret_reason in weaker
    else:
        applies = reason in (Reason.PERSON, Reason.STAFF) or petition.secret_reason != Reason.PERSON
    if applies:
        petition.change(secret=True, secret_reason=reason)
        history.log(actor, IMPOSED, petition, reason=reason)
    return applies


def flag_if_in_secret_area(petition: Petition) -> None:
    if _is_in_secret_area(petition):
        flag(SYSTEM, petition, Reason.AREA)


def flag_by_area(petitions: PetitionQuerySet) -> None:
    """Catch up with areas that have become secret, in the caller's transaction. A prosecutor's lifting stands."""
    codes = Area.objects.always_secret()
    exposed = petitions.filter(Q(secret=False, secret_reason="") | Q(secret_reason=Reason.UNSCREENED))
    filed = exposed.filter(Q(area__in=codes) | Q(clerk_area__in=codes) | Q(imported_area__in=codes))
    # The two databases share no way to look inside a JSON list.
    secondary = exposed.exclude(secondary_areas=[]).values_list("pk", "secondary_areas")
    ids = sorted({*filed.values_list("pk", flat=True), *(pk for pk, areas in secondary if codes & set(areas))})
    for chunk in batched(ids, CHUNK, strict=False):
        Petition.objects.filter(pk__in=chunk).update(
            secret=True, secret_reason=Reason.AREA, updated=timezone.now()
        )
    audit.record_each(SYSTEM, IMPOSED, ids, reason=Reason.AREA)
    linked = set[int]().union(*Part.objects.values_list("petition", "original"))
    for petition in parts.lock_all(linked.intersection(ids)):
        spread(SYSTEM, petition)


def hold_until_screened(petition: Petition) -> None:
    """For a corrected or added text. What a prosecutor lifted was the secrecy of what came before it."""
    if not petition.secret:
        petition.change(secret=True, secret_reason=Reason.UNSCREENED)


def release_screened(petitions: PetitionQuerySet) -> None:
    """Open those that were secret only because they had not been screened. The feed hands them all out again."""
    screened = petitions.filter(screened=True)
    screened.exclude(secret_reason=Reason.UNSCREENED).update(updated=timezone.now())
    screened.filter(secret_reason=Reason.UNSCREENED).update(secret=False, secret_reason="", updated=timezone.now())


def lift_after_undo(user: User, petition: Petition, since: datetime) -> None:
    """Lift a secrecy that the undone decision, made at `since`, alone imposed. Call it after relabelling."""
    imposed_since = history.events(petition).filter(action=IMPOSED, created__gte=since)
    if petition.secret_reason == Reason.AREA and imposed_since.exists() and not _is_in_secret_area(petition):
        _end(user, petition)


def end_restriction(user: User, petition: Petition) -> None:
    """Lift a secrecy that came only from naming a member of staff."""
    if petition.secret_reason != Reason.STAFF:
        return
    if _is_in_secret_area(petition):
        petition.change(secret_reason=Reason.AREA)
    else:
        _end(user, petition)


def lift(user: User, petition: Petition, reason: str) -> None:
    """A prosecutor's lifting. The reason PERSON stays, which tells software not to impose it again."""
    history.log_with_reason(user, LIFTED, petition, reason)
    petition.change(secret=False, secret_reason=Reason.PERSON)


def _end(user: User, petition: Petition) -> None:
    unscreened = not petition.screened
    petition.change(secret=unscreened, secret_reason=Reason.UNSCREENED if unscreened else "")
    history.log(user, LIFTED, petition)


def _is_in_secret_area(petition: Petition) -> bool:
    return bool(petition.area_codes & Area.objects.always_secret())

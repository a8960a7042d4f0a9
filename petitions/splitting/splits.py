"""Splitting a petition, passing on what arrives for it later, and undoing the split.

The original stays whole with the unit that split it. Each part is a new petition that holds only its own words and
files, so the rules for reading, search and exports need to know nothing of parts.
"""

import zlib
from collections.abc import Collection, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.answers import details
from petitions.intake import additions, amendment, attachments, registration
from petitions.lib import bulk
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.actors import CITIZEN, SYSTEM
from petitions.office.models import Role, User
from petitions.records import covering, history, parts, passages, search, secrecy, states
from petitions.records.models import Addition, Attachment, Part, Petition, PetitionQuerySet, Reason, Source, State
from petitions.records.models.petition import IDENTIFYING, matter_in
from petitions.records.validators import validate_account
from petitions.review import claims, decisions, labelling
from petitions.routing import forwarding, restriction
from petitions.screening import alerts, urgency
from petitions.splitting.files import Copies, copy, copy_texts, tell_of_danger
from petitions.splitting.models import Split
from petitions.splitting.shares import MAX_PARTS, Material, Share
from petitions.suggestions import scoring
from petitions.suggestions.tasks import screen_and_score

SPLIT = audit.action("petition.split", _("Split it into parts"))
SPLIT_OFF = audit.action("petition.split_off", _("Made it from a part of another petition"))
PASSED_ON = audit.action("petition.passed_on", _("Passed later information on to the parts"))
UNDONE = audit.action("petition.split_undone", _("Undid the split"))

_INHERITED = (
    "unit_id", "registered_by_id", "received", "channel", "municipality", "comarca", "identity", *IDENTIFYING,
    "unsafe_to_contact",
)  # fmt: skip
# What gives a part something that its original lacks.
_ADDING = (
    amendment.AMENDED,
    attachments.ADDED,
    *(action for kind, action in additions.ADDED.items() if kind != Addition.Kind.FILE),
)


def split(
    user: User, petition_id: int, revision: int, shares: Sequence[Share], kept_files: Collection[int] = ()
) -> list[Petition]:
    """Make a petition of each share, and decide those that have an area. A retry returns the same parts."""
    user.require(Role.PROSECUTOR)
    checksum, copies = _checksum(user, revision, shares), _copy_files(user, petition_id, shares)
    with transaction.atomic():
        petition = answerable_by(user).lock(petition_id)
        if Split.objects.filter(petition=petition, checksum=checksum).exists():
            return list(parts.parts_of(petition))
        if petition.revision != revision:
            raise decisions.conflict_over(petition)
        require_splittable(user, petition)
        material = Material.whole(petition)
        _check(material, shares, kept_files)
        if len({material.text_of(share)[0] for share in shares}) < max(2, len(shares)):
            raise Refusal(gettext("Make at least two parts, and give each different passages."))
        if set(petition.priorities) - {each for share in shares for each in share.priorities}:
            raise Refusal(gettext("Say which parts have each legal priority."))

        made = [_make_part(user, material, share, files) for share, files in zip(shares, copies, strict=True)]
        if petition.urgent and not any(part.urgent for part in made):
            raise Refusal(gettext("This petition is urgent. Say which parts are."))
        _mark_shared(Split(petition=petition, user=user, earlier_state=petition.state), material, checksum)
        petition.refresh_from_db()  # a secret part has made it secret
        labelling.end_blind_review(petition)
        alerts.close_alert(petition)
        states.move(petition, State.SPLIT)
        history.log(user, SPLIT, petition, linked=[part.protocol for part in made])
    return made


def require_splittable(user: User, petition: Petition) -> None:
    if petition.state not in states.SPLITTABLE or petition.redacted:
        raise Refusal(gettext("Only a petition that is in the queue, or that a unit has taken, can be split."))
    claims.require_free(user, petition)


def with_late_additions(user: User) -> PetitionQuerySet:
    """The split petitions to which something has been added that no part has yet."""
    texts = Addition.objects.filter(petition=OuterRef("pk"), pk__gt=OuterRef("last_addition"))
    files = Attachment.objects.filter(petition=OuterRef("pk"), pk__gt=OuterRef("last_attachment"), removed=None)
    late = Split.objects.filter(Exists(texts) | Exists(files))
    return Petition.objects.decidable_by(user).filter(pk__in=late.values("pk"))


def pass_on(
    user: User, petition_id: int, revision: int, shares: Sequence[Share], kept_files: Collection[int] = ()
) -> None:
    """Share out what was added since the split, among its parts or into a new one."""
    user.require(Role.PROSECUTOR)
    checksum, copies = _checksum(user, revision, shares), _copy_files(user, petition_id, shares)
    with transaction.atomic():
        petition = Petition.objects.decidable_by(user).lock(petition_id)
        standing = Split.objects.filter(petition=petition).first()
        if standing and standing.checksum == checksum:
            return
        material = standing and Material.added_since(standing)
        if petition.revision != revision or not (standing and material) or material.is_empty:
            raise Conflict(
                gettext("%(protocol)s changed after you opened it. Read it again.") % {"protocol": petition}
            )
        _check(material, shares, kept_files)
        existing = {part.pk: part for part in parts.lock_all([part.pk for part in parts.current(petition)])}
        reached = []
        for share, files in zip(shares, copies, strict=True):
            if share.part_id is None:
                reached.append(_make_part(user, material, share, files))
            elif part := existing.get(share.part_id):
                text, hidden = material.text_of(share)
                added = additions.add(CITIZEN, part, Addition.Kind.INFORMATION, text, list(files))
                copy_texts(petition, part, files)
                details.note_answer(user, part, added)
                passages.cover_exposed(part, {text: hidden})
                _flag_if_urgent(user, material, share, part)
                if petition.secret and petition.secret_reason != Reason.INHERITED:
                    secrecy.flag(user, part, Reason.INHERITED)
                reached.append(part)
            else:
                raise Refusal(gettext("The form does not match this petition. Open it again."))
        _mark_shared(standing, material, checksum)
        if any(part.urgent for part in reached):
            alerts.close_alert(petition)
        states.revise(petition)
        history.log(user, PASSED_ON, petition, linked=[part.protocol for part in reached])


def obstacle_to_undo(petition: Petition) -> str:
    """Why the split can no longer be undone, or "". The original must still hold all that its parts do."""
    if petition.redacted:
        return gettext("This record was redacted, so it cannot go back into triage.")
    for part in parts.parts_of(petition):
        is_here = part.unit_id == petition.unit_id and not part.acknowledged_at
        has_grown = history.events(part).filter(action__in=_ADDING).exists()
        if not is_here or has_grown or part.redacted or part.state not in (State.WAITING, *states.UNDOABLE):
            message = gettext("The split can no longer be undone: %(protocol)s has been received or worked on.")
            return message % {"protocol": part}
    return ""


@transaction.atomic
def undo(user: User, petition_id: int, revision: int) -> Petition:
    """Withdraw the parts, recalling those on their way, and put the original back as it was."""
    user.require(Role.PROSECUTOR)
    petition = answerable_by(user).lock(petition_id)
    if petition.state != State.SPLIT:
        history.require_repeat(user, petition, UNDONE)
        return petition
    if petition.revision != revision:
        raise decisions.conflict_over(petition)
    withdrawn = parts.lock_all([part.pk for part in parts.parts_of(petition)])
    if obstacle := obstacle_to_undo(petition):
        raise Conflict(obstacle)
    was_alerting = any(part.escalate_at for part in withdrawn)
    for part in withdrawn:
        claims.require_free(user, part)
        _withdraw(user, part)
    states.move(petition, State(petition.split.earlier_state))
    Split.objects.filter(petition=petition).delete()
    history.log(user, UNDONE, petition)
    if petition.secret and not petition.secret_until_screened:
        secrecy.spread_to_withdrawn(SYSTEM, petition)
    if not petition.urgent and any(part.urgent for part in withdrawn):
        urgency.flag(user, petition, Reason.INHERITED)
    elif was_alerting:
        alerts.open_alert(petition, sender=user)
    if petition.state == State.WAITING:
        scoring.rescore(petition)
    # Access is checked last: the undo gives it back to someone on duty, but not to someone who left the unit.
    return Petition.objects.decidable_by(user).lock(petition_id)


def answerable_by(user: User) -> PetitionQuerySet:
    """Someone on duty loses sight of a petition by splitting it, and can still retry or undo that."""
    own = Petition.objects.known_to(user).filter(pk__in=Split.objects.filter(user=user).values("petition"))
    return Petition.objects.decidable_by(user) | own


def _checksum(user: User, revision: int, shares: Sequence[Share]) -> int:
    return zlib.crc32(repr((user.pk, revision, shares)).encode())


def _mark_shared(standing: Split, material: Material, checksum: int) -> None:
    standing.last_addition = max([standing.last_addition, *material.sources])
    standing.last_attachment = max([standing.last_attachment, *(file.pk for file in material.files)])
    standing.checksum = checksum
    standing.save()


def _check(material: Material, shares: Sequence[Share], kept_files: Collection[int]) -> None:
    if not material.petition.screened:
        raise Refusal(gettext("This petition is still being screened for risk. Try again in a moment."))
    if len(shares) > MAX_PARTS:
        raise Refusal(gettext("Make up to %(limit)s parts at a time.") % {"limit": MAX_PARTS})
    material.require_shared_out(shares, kept_files)


def _copy_files(user: User, petition_id: int, shares: Sequence[Share]) -> list[Copies]:
    readable = Petition.objects.decidable_by(user).filter(pk=petition_id)
    own = Attachment.objects.filter(petition__in=readable, removed=None).in_bulk()
    return [copy(own[pk] for pk in dict.fromkeys(share.files) if pk in own) for share in shares[:MAX_PARTS]]


def _make_part(user: User, material: Material, share: Share, files: Copies) -> Petition:
    original = material.petition
    text, hidden = material.text_of(share)
    try:
        validate_account(text)
    except ValidationError as error:
        raise Refusal(gettext("Each part needs a passage with words in it.")) from error
    part = Petition(
        text=text,
        matter=matter_in(text),
        priorities=[each for each in original.priorities if each in share.priorities],
        covered=_covered_in(original, text),
        **{name: getattr(original, name) for name in _INHERITED},
    )
    registration.Registrar().complete(part)
    part.blind, part.due, part.extended = False, original.due or part.due, original.extended
    if original.secret:
        part.secret_reason = Reason.INHERITED
    if original.urgent_reason and not original.urgent:  # a prosecutor has overruled what these words set off
        part.urgent, part.urgent_reason = False, original.urgent_reason
    # Not through `registration`, which would exclude again the staff whom a prosecutor has released.
    bulk.create([part])
    search.index([part])
    Part.objects.create(petition=part, original=original)
    restriction.inherit(original, part)
    history.log(user, SPLIT_OFF, part, linked=[original.protocol])
    # A name may be recognised only by words that went to another part, or be cut in two.
    passages.cover_exposed(part, {text: hidden})
    for file in files:
        attachments.link(SYSTEM, part, [file])
    copy_texts(original, part, files)
    part.refresh_from_db()
    _flag_if_urgent(user, material, share, part)
    if not part.secret_until_screened:
        secrecy.spread(SYSTEM, part)
    if share.area:
        labelling.record(user, part, labelling.Choice(share.area), Source.SEEN, validates=True)
        alerts.close_alert(part)
        forwarding.dispatch(user, part)
    elif part.urgent and not part.escalate_at:
        alerts.open_alert(part)
    screen_and_score()
    return part


def _covered_in(original: Petition, text: str) -> list[str]:
    return [passage for passage in original.covered if covering.find_passages(text, [passage])]


def _flag_if_urgent(user: User, material: Material, share: Share, part: Petition) -> None:
    signs = material.signs_of_risk()
    in_words = any(sign.overlaps(excerpt) for sign in signs for excerpt in share.excerpts)
    if share.urgent or in_words or tell_of_danger(material.petition, share.files):
        urgency.flag(user, part, Reason.INHERITED if material.petition.urgent else Reason.PERSON)


def _withdraw(user: User, part: Petition) -> None:
    forwarding.recall(part)
    while decision := labelling.current_decision(part):
        labelling.set_aside(part, decision, user)
    if part.state != State.WAITING:
        states.move(part, State.WAITING)
    states.move(part, State.WITHDRAWN)
    history.log(user, UNDONE, part)

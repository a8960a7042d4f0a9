"""Correcting what was typed into a petition. Each earlier value is kept, and a new text is screened again."""

import copy
from collections.abc import Container, Sequence
from datetime import date
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Case, Value, When
from django.utils import timezone, translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.intake import attachments, marks
from petitions.intake.registration import Registrar, time_of_receipt
from petitions.lib.dates import format_date
from petitions.lib.errors import Conflict, Refusal
from petitions.lib.names import find_place
from petitions.office import audit
from petitions.office.actors import SYSTEM, Actor, account_of
from petitions.office.models import Area, Municipality, Role
from petitions.records import deadlines, history, parts, passages, search, secrecy, states
from petitions.records.covering import Span
from petitions.records.models import EarlierText, Identity, Petition, Priority, Reason
from petitions.records.models.petition import IDENTIFYING
from petitions.routing import restriction
from petitions.screening import risk
from petitions.suggestions import scoring
from petitions.suggestions.tasks import screen_and_score

AMENDED = audit.action("petition.amended", _("Corrected the record"))
EDITABLE = (
    "text", "channel", "municipality", "clerk_area", "external_id", "priorities", "identity", *IDENTIFYING,
    "unsafe_to_contact",
)  # fmt: skip
_COMPARED = (*EDITABLE, "received")


@transaction.atomic
def amend(
    actor: Actor,
    petition_id: int,
    revision: int,
    *,
    attach: Sequence[int] = (),
    detach: Sequence[int] = (),
    **fields: Any,
) -> Petition:
    """Store a correction form that was opened at `revision`. Its `text` may hold the marks of `marks.py`."""
    petition = Petition.objects.visible_to(actor).lock(petition_id)
    is_stale = petition.revision != revision
    retyped = _hidden_fields_sent(actor, petition, fields, is_stale=is_stale)
    spans: list[Span] = []
    if "text" in fields:
        fields["text"], spans = marks.expand(petition, fields["text"])
    changed = correct(actor, petition, retyped=retyped, **fields)
    changed |= attachments.add(actor, petition, attach) | attachments.remove(actor, petition, detach)
    if changed and is_stale:
        raise Conflict(gettext("Someone changed this petition while you were editing. Open it again."))
    if changed:
        passages.cover_exposed(petition, {petition.text: spans})
    elif is_stale:
        history.require_repeat(actor, petition, AMENDED, note=fields.get("reason", ""))  # type: ignore[arg-type]
    else:
        raise Refusal(gettext("Nothing was changed."))
    return petition


def correct(
    actor: Actor,
    petition: Petition,
    *,
    received_on: date | None = None,
    reason: str = "",
    retyped: Sequence[str] = (),
    **fields: Any,
) -> bool:
    """Give a locked petition these values of `EDITABLE` fields. Return whether any is new or `retyped`."""
    if petition.redacted:
        raise Refusal(gettext("This record was redacted and cannot be edited."))
    before, after = copy.copy(petition), _edited(petition, received_on, fields)
    changes = {name: getattr(after, name) for name in _COMPARED if getattr(after, name) != getattr(before, name)}
    changes |= {name: getattr(after, name) for name in retyped}
    if before.identity != Identity.IDENTIFIED:
        _check_hidden_identity(actor, before, after, reason, sent=fields)
    if not changes:
        return False
    if changes.get("external_id") and Petition.objects.filter(external_id=after.external_id).exists():
        raise Conflict(gettext("Another petition already has this number in the official system."))
    if "clerk_area" in changes:
        Area.objects.require_active([after.clerk_area_id])

    states.revise(petition, **changes, comarca=after.comarca, priority=after.priority)
    EarlierText.objects.bulk_create(
        EarlierText(petition=petition, field=name, text=_display_value(before, name)) for name in changes
    )
    history.log(actor, AMENDED, petition, reason, fields=list(changes))
    passages.keep_covered(before, petition)
    search.index([petition])
    if "received" in changes:
        deadlines.follow_receipt(petition, before.received)
    if Priority.DOMESTIC_VIOLENCE in set(petition.priorities) - set(before.priorities):
        secrecy.flag(actor, petition, Reason.PERSON)
    if "text" in changes:
        restriction.check(petition, petition.text, earlier=before.text)
        risk.rescreen(actor, petition)
        scoring.rescore(petition)
        screen_and_score()
    if changes.keys() & {"text", "clerk_area"}:
        secrecy.flag_if_in_secret_area(petition)
    if changes.keys() & {"identity", "unsafe_to_contact"}:
        _protect_in_linked(before, petition)
    return True


def rename_comarca(old: str, new: str) -> None:
    Petition.objects.filter(comarca=old).update(comarca=new, updated=timezone.now())


def fill_in_comarcas() -> None:
    """For the petitions whose municipality has since been listed. It also takes the listed spelling."""
    listed = Municipality.objects.in_bulk(field_name="key")
    unplaced = Petition.objects.filter(comarca="")
    typed = unplaced.values_list("municipality", flat=True).distinct()
    if places := {name: place for name in typed if (place := find_place(name, listed))}:
        unplaced.filter(municipality__in=places).update(
            municipality=Case(*(When(municipality=name, then=Value(at.name)) for name, at in places.items())),
            comarca=Case(*(When(municipality=name, then=Value(at.comarca)) for name, at in places.items())),
            updated=timezone.now(),
        )


def _protect_in_linked(before: Petition, petition: Petition) -> None:
    """The parts of a split have one petitioner, so a new protection reaches them all. It is lowered one by one."""
    rank = Identity.values.index
    for other in parts.lock_all(parts.family([petition.pk]) - {petition.pk}):
        other.refresh_from_db()  # correcting an earlier one has already reached it
        hides = rank(petition.identity) > max(rank(before.identity), rank(other.identity))
        unsafe = other.unsafe_to_contact or petition.unsafe_to_contact > before.unsafe_to_contact
        correct(SYSTEM, other, identity=petition.identity if hides else other.identity, unsafe_to_contact=unsafe)


def _hidden_fields_sent(actor: Actor, petition: Petition, fields: dict[str, Any], *, is_stale: bool) -> list[str]:
    """These count as changed even if they equal what is stored, or the answer would confirm a guess."""
    sent = [name for name in IDENTIFYING if fields.get(name) and petition.identity == Identity.WITHHELD]
    if "text" in fields and fields["text"].splitlines() != marks.marked_text(petition).splitlines():
        sent.append("text")
    last = history.events(petition).filter(action=AMENDED).last() if is_stale else None
    if last and last.user == actor:  # a retry: they typed the stored name, CPF or contact themselves
        return [name for name in sent if name == "text" or name not in last.details.get("fields", ())]
    return sent


def _edited(petition: Petition, received_on: date | None, fields: dict[str, Any]) -> Petition:
    edited = copy.copy(petition)
    for name in fields.keys() & EDITABLE:
        setattr(edited, name, fields[name])
    if edited.text.splitlines() == petition.text.splitlines():
        edited.text = petition.text  # a browser rewrites line endings
    if set(edited.priorities) == set(petition.priorities):
        edited.priorities = petition.priorities
    if received_on not in (None, timezone.localdate(petition.received)):
        edited.received = time_of_receipt(received_on, petition.created)
    if edited.municipality != petition.municipality:
        edited.comarca = fields.get("comarca", "")  # given when an undo restores one that was imported
    Registrar().normalise(edited)
    return edited


def _check_hidden_identity(
    actor: Actor, before: Petition, after: Petition, reason: str, sent: Container[str]
) -> None:
    if after.identity == Identity.IDENTIFIED and not (actor.has_role(Role.PROSECUTOR) and reason.strip()):
        raise Refusal(gettext("Only a prosecutor makes a hidden identity visible, and gives a reason."))
    # Sending the same value is refused too, or the answer would confirm a guess.
    erased = after.identity == Identity.ANONYMOUS
    replaces = any(getattr(before, name) and (erased or name in sent) for name in IDENTIFYING)
    if replaces and not actor.has_role(Role.PROSECUTOR) and account_of(actor) != before.registered_by:
        raise Refusal(
            gettext("A hidden name, CPF or contact is replaced only by a prosecutor or whoever registered it.")
        )


def _display_value(petition: Petition, name: str) -> str:
    value = getattr(petition, name)
    with translation.override(settings.LANGUAGE_CODE):
        match name:
            case "channel" | "identity":
                return str(getattr(petition, f"get_{name}_display")())
            case "priorities":
                return ", ".join(petition.priority_labels)
            case "received":
                return format_date(timezone.localdate(value))
            case "unsafe_to_contact":
                return gettext("Yes") if value else gettext("No")
    return str(value or "")

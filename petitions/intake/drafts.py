"""Saving the intake form. If the answer is lost, the clerk sends the same draft again, perhaps edited."""

import uuid
from collections.abc import Sequence
from datetime import date

from django.db import transaction
from django.utils.translation import gettext as _

from petitions.intake import amendment, attachments
from petitions.intake.registration import register
from petitions.lib.errors import Conflict
from petitions.office.models import User
from petitions.records import history, secrecy
from petitions.records.models import Exclusion, Petition, Reason
from petitions.records.search.terms import terms_in
from petitions.routing import restriction
from petitions.screening import urgency


def find(user: User, draft: uuid.UUID, text: str) -> tuple[Petition | None, uuid.UUID]:
    """The petition that this draft already became, if any, and its key. A wholly new account gets the next key."""
    while stored := Petition.objects.filter(key=draft).first():
        if stored.registered_by_id == user.pk and _is_edit_of(stored.text, text):
            break
        draft = uuid.uuid5(draft, "next")
    return stored, draft


def save(
    user: User,
    draft: uuid.UUID | None,
    typed: Petition,
    attachment_ids: Sequence[int],
    received_on: date | None,
    *,
    about: User | None = None,
) -> tuple[Petition, bool]:
    """Register the form, or else correct the petition that it already became. Return it and whether it is new.

    `about` is a member of staff of whom it complains.
    """

    def restrict(petition: Petition) -> None:
        restriction.restrict(user, petition, [about.pk] if about else [], Exclusion.Ground.MARKED)

    first, urgent, secret = None, typed.urgent, typed.secret  # as ticked, before `register` sets them
    if draft:
        first, typed.key = find(user, draft, typed.text)
    if first is None:
        first, is_new = register(user, typed, attachment_ids, on_save=restrict)
        if is_new:
            return first, True
        if first.registered_by_id != user.pk:
            raise Conflict(_("Another petition already has this number in the official system."))
    with transaction.atomic():
        petition = Petition.objects.receipt_for(user).lock(first.pk)
        if history.events(petition).filter(action=amendment.AMENDED).exclude(user=user).exists():
            message = _("This account is already petition %(protocol)s, which a colleague has since corrected.")
            raise Conflict(message % {"protocol": petition})
        fields = {name: getattr(typed, name) for name in amendment.EDITABLE}
        amendment.correct(user, petition, received_on=received_on, **fields)
        attachments.add(user, petition, attachment_ids)
        dropped = petition.attachments.filter(uploaded_by=user).exclude(pk__in=attachment_ids)
        attachments.remove(user, petition, list(dropped.values_list("pk", flat=True)))
        if urgent:
            urgency.flag(user, petition, Reason.PERSON)
        if secret:
            secrecy.flag(user, petition, Reason.PERSON)
        restrict(petition)
    return petition, False


def _is_edit_of(stored: str, text: str) -> bool:
    """Whether at least half of the shorter text's words are in the other."""
    old, new = set(terms_in(stored)), set(terms_in(text))
    return 2 * len(old & new) >= min(len(old), len(new))

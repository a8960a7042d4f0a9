"""A petition's history: its audit entries, with the notes that people wrote beside them."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.dates import format_datetime
from petitions.lib.errors import Conflict, Refusal
from petitions.office import audit
from petitions.office.actors import Actor
from petitions.office.models import AuditEntry, User
from petitions.records.models import Note, Petition
from petitions.records.models.notes import MAX_NOTE

# Actions under "read." answer "who saw this?"; those under "petition." make up the history.
OPENED = audit.action("read.opened", _("Opened the petition"))
LISTED = audit.action("read.listed", _("Saw it in a list"))
LOCATED = audit.action("read.located", _("Looked up where it is"))
NOTED = audit.action("petition.noted", _("Added a note"))

RESENT_WITHIN = timedelta(minutes=2)  # the same note again so soon is a double click or a retry


def log(actor: Actor, action: str, petition: Petition, note: str = "", **details: Any) -> None:
    if len(note) > MAX_NOTE:
        raise Refusal(gettext("A note can have up to %(limit)s characters.") % {"limit": MAX_NOTE})
    entry = audit.record(actor, action, petition.pk, **details)
    if note := _clean(note):
        Note.objects.create(petition=petition, entry=entry, text=note)


def log_with_reason(user: User, action: str, petition: Petition, reason: str, **details: Any) -> None:
    if not reason.strip():
        raise Refusal(gettext("Give a reason."))
    log(user, action, petition, reason, **details)


def is_repeat(user: User, petition: Petition, *actions: str, note: str = "") -> bool:
    """Whether the latest of these actions on the petition was this person's, and any note of theirs was stored."""
    entry = events(petition).filter(action__in=actions).last()
    return entry is not None and entry.user == user and has_note(user, petition, note)


def require_repeat(user: User, petition: Petition, *actions: str, note: str = "") -> None:
    """For a request that finds its work already done. Only a retry of this person's own stored act may succeed."""
    if is_repeat(user, petition, *actions, note=note):
        return
    if entry := events(petition).filter(action__in=actions).last():
        message = gettext(
            "Nothing was saved: %(who)s had already acted on %(protocol)s, on %(when)s (%(action)s)."
        )
        done = {"who": entry.actor, "when": format_datetime(entry.created), "action": audit.label(entry.action)}
        raise Conflict(message % {"protocol": petition, **done})
    raise Conflict(gettext("Nothing was saved: %(protocol)s was already as you asked.") % {"protocol": petition})


def has_note(user: User, petition: Petition, text: str) -> bool:
    """Whether this person's note is stored. A blank one needs no storing."""
    return not _clean(text) or petition.notes.filter(entry__user=user, text=_clean(text)).exists()


@transaction.atomic
def add_note(user: User, petition_id: int, text: str) -> None:
    petition = Petition.objects.visible_to(user).lock(petition_id)
    if not (text := _clean(text)):
        raise Refusal(gettext("Write the note first."))
    recent = petition.notes.filter(entry__created__gte=timezone.now() - RESENT_WITHIN)
    if not recent.filter(entry__user=user, entry__action=NOTED, text=text).exists():
        log(user, NOTED, petition, text)


def log_located(user: User, petitions: list[Petition], action: str = LOCATED) -> None:
    """The form searches at every pause in typing, so repeats within `RESENT_WITHIN` are logged once."""
    ids = {petition.pk for petition in petitions}
    recent = audit.entries_by(user, ids, action).filter(created__gte=timezone.now() - RESENT_WITHIN)
    audit.record_each(user, action, sorted(ids - set(recent.values_list("petition_id", flat=True))))


def events(petition: Petition) -> QuerySet[AuditEntry]:
    entries = AuditEntry.objects.filter(petition_id=petition.pk, action__startswith="petition.")
    return entries.select_related("user", "note").order_by("pk")


def _clean(note: str) -> str:
    return note.replace("\x00", "").strip()

"""What a petition's PDF says, as plain data for `dossier.typ`. What people wrote goes through `readable`."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import capfirst
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from petitions.handoff.models import Dossier
from petitions.lib.dates import format_date, format_datetime
from petitions.office import audit
from petitions.office.models import Area, AuditEntry, Office
from petitions.records import events, history
from petitions.records.models import Addition, Identity, Petition
from petitions.review.labelling import DECIDED, UNDONE

type Facts = list[tuple[str, str]]


def of(dossier: Dossier) -> dict[str, Any]:
    petition, areas = dossier.petition, Area.objects.in_bulk()
    entries = list(history.events(petition).exclude(action="petition.pdf_requested"))
    return {
        "language": str(get_language())[:2],
        "office": Office.get().name,
        "unit": petition.unit.name,
        "title": subject(petition),
        "stamp": _("Secret") if petition.secret else "",
        "letter": _letter(dossier) if dossier.letter else None,
        "facts": _facts(petition),
        "texts": _texts(dossier),
        "decision": _decision(petition, entries),
        "history": [_event(dossier, entry, areas) for entry in entries],
        "covering": _("What may identify a person is covered with •.") if petition.has_covered_text else "",
        "words": {
            "decision": _("Decision"),
            "history": _("History"),
            "attachments": _("Attachments"),
            "plain": _("The exact text is also embedded in this PDF, as relato.txt."),
        },
    }


def subject(petition: Petition) -> str:
    return _("Petition %(protocol)s") % {"protocol": petition.protocol}


def signature(dossier: Dossier) -> list[str]:
    """It is no part of the letter's text, where covering would take it for the petitioner's."""
    return [str(dossier.user), dossier.petition.unit.name]


def _letter(dossier: Dossier) -> dict[str, Any]:
    petition, to = dossier.petition, dossier.forwarding.destination if dossier.forwarding else None
    day = date_format(timezone.localdate(dossier.created)).lower()
    return {
        "date": ", ".join(filter(None, [petition.unit.municipality, day])),
        "to": list(filter(None, [to.name, to.contact, dossier.address])) if to else [],
        "subject": _("Subject: forwarding of petition %(protocol)s") % {"protocol": petition.protocol},
        "text": petition.readable(dossier.letter),
        "closing": _("Yours faithfully,"),
        "signature": signature(dossier),
    }


def _facts(petition: Petition) -> Facts:
    person, is_identified = petition.readable_identity, petition.identity == Identity.IDENTIFIED
    warning = _("not safe to call or write").upper() if petition.unsafe_to_contact else ""
    return _filled(
        (_("Received on"), format_date(timezone.localdate(petition.received)), petition.get_channel_display()),
        (_("municipality of the facts"), petition.readable(petition.municipality)),
        (_("number in the official system"), petition.external_id),
        (_("Petitioner"), petition.readable(person["name"]) if is_identified else petition.get_identity_display()),
        (_("CPF"), petition.readable(person["cpf"])),
        (_("Contact"), petition.readable(person["contact"]), warning),
        (_("Priority"), _("Urgent") if petition.urgent else "", *petition.priority_labels),
    )


def _texts(dossier: Dossier) -> list[dict[str, str]]:
    """What was read from a file goes only with that file, and what came after the request does not go."""
    petition = dossier.petition
    texts = [{"title": _("Account"), "remark": "", "text": petition.readable_text}]
    parts: dict[Any, list[Addition]] = defaultdict(list)
    for addition in petition.additions.with_source().filter(created__lte=dossier.created).exclude(text=""):
        if addition.source_id in (None, *dossier.attachment_ids):
            parts[addition.origin].append(addition)
    for first, *others in parts.values():
        remark = first.source.label + " · " + _("machine-read") if first.source else format_datetime(first.created)
        text = "\n\n".join(each.readable_text for each in (first, *others))
        texts.append({"title": first.get_kind_display(), "remark": remark, "text": text})
    return texts


def _decision(petition: Petition, entries: list[AuditEntry]) -> Facts:
    standing = []
    for entry in entries:
        if entry.action == DECIDED:
            standing.append(entry)
        elif entry.action == UNDONE:
            standing.clear()
    rows: list[tuple[Any, ...]] = [
        (_("Area"), petition.area),
        (_("Closed at triage"), petition.get_outcome_display()),
    ]
    if standing:
        last = standing[-1]
        rows += [
            (_("Decided by"), last.actor, format_datetime(last.created)),
            (_("Grounds"), _note(petition, last)),
        ]
    return _filled(*rows, (_("Destination"), petition.destination))


def _event(dossier: Dossier, entry: AuditEntry, areas: dict[str, Area]) -> dict[str, str]:
    return {
        "when": format_datetime(entry.created),
        "what": ": ".join(filter(None, [audit.label(entry.action), events.describe(entry, areas)["summary"]])),
        "who": entry.actor,
        "note": _note(dossier.petition, entry) if dossier.with_notes else "",
    }


def _note(petition: Petition, entry: AuditEntry) -> str:
    return petition.readable(entry.note.text) if hasattr(entry, "note") else ""


def _filled(*rows: Iterable[Any]) -> Facts:
    """A label and its values make a row, unless they are all blank."""
    joined = ((label, " · ".join(str(value) for value in values if value)) for label, *values in rows)
    return [(str(capfirst(label)), text) for label, text in joined if text]

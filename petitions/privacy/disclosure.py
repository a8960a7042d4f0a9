"""A copy of a record for the person who made it: a ZIP of text, JSON and the attachments."""

import json
import shutil
import zipfile
from tempfile import TemporaryFile
from typing import IO, Any

from django.db import transaction
from django.utils.text import capfirst, get_valid_filename
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.dates import format_datetime
from petitions.office import audit
from petitions.office.models import Area, User
from petitions.privacy import data_requests
from petitions.records import history
from petitions.records.models import Attachment, EarlierText, Petition
from petitions.review.models import Decision

DISCLOSED = audit.action("petition.disclosed", _("Made a copy for the data subject"))

_FIELDS = ("external_id", "channel", "municipality", "identity", "name", "cpf", "contact", "state", "unit")


def export(user: User, record_id: int, reason: str, *, only_copy: bool = False) -> IO[bytes]:
    """The record goes on awaiting an answer, unless a copy is all that the person asked for."""
    with transaction.atomic():
        record = data_requests.lock(user, record_id)
        data_requests.require_own(record)
        record.copied = True
        answer = record.answer or (data_requests.Answer.EXPORTED if only_copy else "")
        data_requests.record_answer(user, record, answer, DISCLOSED, reason)
    petition = record.petition
    contents = _contents(petition)
    attachments = Attachment.objects.filter(petition=petition, removed=None).order_by("pk")
    archive = TemporaryFile()  # noqa: SIM115 (the caller closes it)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        # The byte order mark is for Windows' Notepad.
        files.writestr(f"{petition.protocol}.txt", _as_text(contents).encode("utf-8-sig"))
        files.writestr(f"{petition.protocol}.json", json.dumps(contents, ensure_ascii=False, indent=2))
        for number, attachment in enumerate(attachments, 1):
            name = get_valid_filename(f"{number}-{attachment.filename}")
            with attachment.file.open() as stored, files.open(name, "w") as copy:
                shutil.copyfileobj(stored, copy)
    archive.seek(0)
    return archive


def _contents(petition: Petition) -> dict[str, Any]:
    """Staff's notes are left out, like removed attachments: they may be about other people."""
    contents: dict[str, Any] = {
        gettext("Protocol"): petition.protocol,
        gettext("Received on"): format_datetime(petition.received),
    }
    for field in Petition._meta.concrete_fields:
        if field.name in _FIELDS and (value := getattr(petition, field.name)):
            contents[str(capfirst(field.verbose_name))] = str(dict(field.flatchoices).get(value, value))
    decisions = Decision.objects.filter(petition=petition, undo=None).order_by("pk")
    earlier = EarlierText.objects.filter(petition=petition).order_by("pk")
    contents |= {
        gettext("Legal priority"): petition.priority_labels,
        gettext("Area"): str(petition.area or petition.get_outcome_display()),
        gettext("Account"): petition.text,
        gettext("Additions"): [
            f"{format_datetime(row.created)}, {row.get_kind_display()}: {row.text}"
            for row in petition.additions.exclude(text="")
        ],
        gettext("Earlier versions"): [
            f"{format_datetime(row.replaced)}, {row.label}: {row.text}" for row in earlier
        ],
        gettext("Decisions"): [_describe(decision) for decision in decisions],
        gettext("History"): [
            f"{format_datetime(entry.created)}: {audit.label(entry.action)}" for entry in history.events(petition)
        ],
    }
    return {label: value for label, value in contents.items() if value}


def _describe(decision: Decision) -> str:
    """Who decided, and what a model had suggested to them (LGPD, art. 20)."""
    line = f"{format_datetime(decision.created)}: {decision.choice} ({decision.get_source_display()})"
    if (shown := decision.shown_suggestion) and shown.best:
        area = Area.objects.filter(pk=shown.best["label"]).first() or shown.best["label"]
        suggested = gettext("model %(model)s suggested %(area)s") % {"model": shown.version, "area": area}
        return f"{line}; {suggested}"
    return line


def _as_text(contents: dict[str, Any]) -> str:
    return "".join(
        f"{label}:\n" + "\n".join(value if isinstance(value, list) else [value]) + "\n\n"
        for label, value in contents.items()
    )

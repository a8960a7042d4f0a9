"""Writing to the audit trail."""

from collections.abc import Iterable
from typing import Any

from django.utils.functional import Promise

from petitions.office.models import AuditEntry, User

_labels: dict[str, Promise | str] = {}


def action(name: str, label: Any) -> str:
    """Declare a dotted action name, with the words that pages show for it."""
    _labels[name] = label
    return name


def label(name: str) -> str:
    return str(_labels.get(name, name))


def labels() -> dict[str, str]:
    return {name: label(name) for name in _labels}


def record(user: User | None, action: str, petition_id: int | None = None, **details: Any) -> AuditEntry:
    return AuditEntry.objects.create(user=user, action=action, petition_id=petition_id, details=details)


def record_each(user: User | None, action: str, petition_ids: Iterable[int], **details: Any) -> None:
    """One entry per petition, so that "who saw this?" also covers lists and exports."""
    entries = [AuditEntry(user=user, action=action, petition_id=pk, details=details) for pk in petition_ids]
    AuditEntry.objects.bulk_create(entries)

"""An audit entry in words, for a petition's history."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from petitions.office.models import Area, AuditEntry
from petitions.records.closing import ClosingReason
from petitions.records.models import Petition, Reason, Source


def describe(entry: AuditEntry, areas: dict[str, Area]) -> dict[str, Any]:
    details = entry.details
    parts = [
        areas.get(details.get("area")),
        dict(ClosingReason.choices).get(details.get("closing_reason") or details.get("outcome")),
        details.get("source") != Source.SEEN and dict(Source.choices).get(details.get("source")),
        details.get("reason") != Reason.PERSON and dict(Reason.choices).get(details.get("reason")),
        details.get("unit"),
        details.get("draw") and _("drawn among %(units)s") % {"units": ", ".join(details["draw"])},
        details.get("assumed") and _("no municipality, so by the comarca of %(assumed)s") % details,
        ", ".join(details.get("people", [])),
        ", ".join(details.get("linked", [])),
        ", ".join(str(Petition._meta.get_field(name).verbose_name) for name in details.get("fields", [])),  # type: ignore[union-attr]
        (days := details.get("days")) and ngettext("%(days)s day", "%(days)s days", days) % {"days": days},
    ]
    return {"entry": entry, "summary": " · ".join(str(part) for part in parts if part)}

"""An audit entry's details, in words."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from django.apps import apps
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.api.models import Scope
from petitions.automation.models import AutoRule
from petitions.learning.models import Run
from petitions.lib.dates import format_date, format_datetime
from petitions.office.models import Role, User
from petitions.reports.dimensions import DIMENSIONS, PERIOD
from petitions.web.tags import percent

LABELS = {
    "absent_until": _("absent until"),
    "added": _("added"),
    "area": _("area"),
    "batch": _("import"),
    "by": _("grouped by"),
    "count": _("quantity"),
    "fields": _("fields"),
    "format": _("format"),
    "group": _("group"),
    "kind": _("kind"),
    "made": _("made on"),
    "masked": _("masked"),
    "member": _("network"),
    "new_areas": _("new areas"),
    "person": _("username"),
    "previous": _("previous model"),
    "rejected": _("rejected"),
    "repeated": _("repeated"),
    "request": _("request"),
    "role": _("role"),
    "roles": _("roles"),
    "rows": _("rows"),
    "rules": _("rules moved"),
    "run": _("training run"),
    "scopes": _("permissions"),
    "stopped": _("reason"),
    "substitute": _("substitute"),
    "target": _("target"),
    "threshold": _("threshold"),
    "token": _("token"),
    "tray_message": _("e-mail in the tray"),
    "unit": _("unit"),
    "units": _("units"),
    "version": _("model"),
    "version_id": _("model"),
}
# The words for the codes that a detail may hold.
_CHOICES: dict[str, Mapping[Any, Any]] = {
    "by": {PERIOD: _("Period")} | {key: dimension.label for key, dimension in DIMENSIONS.items()},
    "fields": {field.name: field.verbose_name for field in (*User._meta.fields, *User._meta.many_to_many)},
    "format": {"csv": "CSV", "jsonl": "JSONL", "xlsx": "Excel (XLSX)"},
    "kind": dict(Run.Kind.choices),
    "member": {"": _("all, blended"), "blend": _("all, blended"), "lstm": "LSTM", "mfmi": "MFMI"},
    "role": dict(Role.choices),
    "roles": dict(Role.choices),
    "scopes": dict(Scope.choices),
    "stopped": dict(AutoRule.Stop.choices),
}


def describe(details: dict[str, Any], area_names: Mapping[str, str]) -> list[str]:
    rest = dict(details)
    lines = [rest.pop("subject")] if "subject" in rest else []
    if "changes" in rest:
        fields = {field.name: field for field in apps.get_model(rest.pop("model"))._meta.fields}
        for name, (old, new) in rest.pop("changes").items():
            field = fields.get(name)  # an old entry may name one that is gone
            label, choices = (field.verbose_name, dict(field.flatchoices)) if field else (name, {})
            before = "" if old in (None, "") else f"{_words(old, choices)} → "
            lines.append(f"{capfirst(label)}: {before}{_words(new, choices)}")
    for key, value in rest.items():
        choices = dict(area_names if key == "area" else _CHOICES.get(key, {}))
        lines.append(f"{capfirst(LABELS.get(key, key))}: {_words(_formatted(key, value), choices)}")
    return lines


def _formatted(key: str, value: Any) -> Any:
    match key:
        case "absent_until":
            return format_date(date.fromisoformat(value))
        case "made":
            return format_datetime(datetime.fromisoformat(value))
        case "target" | "threshold":
            return percent(value, 1)
    return value


def _words(value: Any, choices: Mapping[Any, Any]) -> str:
    if isinstance(value, bool):
        return gettext("yes") if value else gettext("no")
    if isinstance(value, list):
        return ", ".join(_words(each, choices) for each in value) or "–"
    words = choices.get(value, value)
    return "–" if words in (None, "") else str(words)

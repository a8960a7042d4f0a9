"""An audit entry's details, in words."""

from typing import Any

from django.apps import apps
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.office.models import Role

_LABELS = {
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
    "substitute": _("substitute"),
    "target": _("target"),
    "threshold": _("threshold"),
    "token": _("token"),
    "unit": _("unit"),
    "units": _("units"),
    "version": _("model"),
}


def describe(details: dict[str, Any]) -> list[str]:
    rest = dict(details)
    lines = [rest.pop("subject")] if "subject" in rest else []
    if "changes" in rest:
        model = apps.get_model(rest.pop("model"))
        names = {field.name: field.verbose_name for field in model._meta.concrete_fields}
        for field, (old, new) in rest.pop("changes").items():
            before = "" if old in (None, "") else f"{_words(old)} → "
            lines.append(f"{capfirst(names.get(field, field))}: {before}{_words(new)}")
    return lines + [f"{capfirst(_LABELS.get(key, key))}: {_words(value)}" for key, value in rest.items()]


def _words(value: Any) -> str:
    if isinstance(value, bool):
        return gettext("yes") if value else gettext("no")
    if isinstance(value, list):
        return ", ".join(map(_words, value)) or "–"
    if value in Role.values:
        return str(Role(value).label)
    return "–" if value in (None, "") else str(value)

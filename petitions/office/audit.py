"""Writing to the audit trail."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Value
from django.db.models.functions import Concat
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib import bulk
from petitions.lib.errors import Refusal
from petitions.office.actors import Actor, Agent, account_of
from petitions.office.models import AuditEntry, User

_labels: dict[str, Promise | str] = {}


def action(name: str, label: Any) -> str:
    """Declare a dotted action name, with the words that pages show for it."""
    _labels[name] = label
    return name


# An action is declared by the module that records it, except these: the web process imports no command.
BACKUP_SAVED = action("backup.saved", _("Made a backup"))
BACKUP_RESTORED = action("backup.restored", _("Restored a backup"))
FILE_TRIAGED = action("file.triaged", _("Classified a file without storing it"))


def label(name: str) -> str:
    return str(_labels.get(name, name))


def labels() -> dict[str, str]:
    return {name: label(name) for name in _labels}


def record(actor: Actor, action: str, petition_id: int | None = None, **details: Any) -> AuditEntry:
    return AuditEntry.objects.create(
        user=account_of(actor), agent=_agent(actor), action=action, petition_id=petition_id, details=details
    )


def record_each(actor: Actor, action: str, petition_ids: Iterable[int], **details: Any) -> None:
    """One entry per petition, so that "who saw this?" also covers lists and exports."""
    user = account_of(actor)
    same = (timezone.now(), user and user.pk, _agent(actor), action, details)
    if rows := [(pk, *same) for pk in petition_ids]:
        bulk.insert(AuditEntry, ["petition_id", "created", "user", "agent", "action", "details"], rows)


def entries_by(user: User, petition_ids: Iterable[int], action: str = "") -> models.QuerySet[AuditEntry]:
    """What one person did with those petitions."""
    # Expressions, so that SQLite uses the index on the petition, and not those on the user or the action.
    entries = AuditEntry.objects.alias(who=F("user") + 0, what=Concat("action", Value("")))
    entries = entries.filter(petition_id__in=petition_ids, who=user.pk)
    return entries.filter(what=action) if action else entries


def save(actor: Actor, action: str, row: models.Model) -> None:
    """Validate and save a piece of the office's set-up, and record each field that changed."""
    try:
        row.full_clean()
    except ValidationError as error:
        raise Refusal(" ".join(_problems(row, error))) from error
    stored = None if row._state.adding else type(row)._default_manager.get(pk=row.pk)
    changes = {}
    for field in row._meta.concrete_fields:
        old, new = getattr(stored, field.name, None), getattr(row, field.name)
        before, after = _difference(old, new)
        if field.editable and not field.auto_created and before != after and (stored or new):
            changes[field.name] = [before, after]
    row.save()
    if changes:
        record(actor, action, subject=str(row), model=row._meta.label, changes=changes)


def _problems(row: models.Model, error: ValidationError) -> Iterator[str]:
    """Django's messages name no field, and the one for a duplicate has the model's class name."""
    names = {field.name: f"{capfirst(field.verbose_name)}: " for field in row._meta.fields if field.editable}
    for field, errors in error.error_dict.items():
        for each in errors:
            problem = gettext("This is already in use.") if each.code == "unique" else " ".join(each.messages)
            yield names.get(field, "") + problem


def _agent(actor: Actor) -> str:
    return actor.value if isinstance(actor, Agent) else ""


def _difference(old: Any, new: Any) -> list[Any]:
    """The value before and after. Of a list, only the lines that were removed and added."""
    if isinstance(new, bool):
        return [old, new]
    before, after = ("" if value is None else str(value) for value in (old, new))
    if "\n" not in before + after:
        return [before, after]
    old_lines, new_lines = set(before.splitlines()), set(after.splitlines())
    return ["; ".join(sorted(old_lines - new_lines)), "; ".join(sorted(new_lines - old_lines))]

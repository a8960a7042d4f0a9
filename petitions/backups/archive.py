"""A backup is a ZIP file: a manifest, and for each table a file with one JSON array a row.

The manifest names the migrations that the database had. A later release builds the tables as they were then,
loads the rows, and migrates from there.
"""

import base64
from collections.abc import Callable, Iterable
from typing import Any

from django.db import models
from django.db.migrations.loader import MigrationLoader

FORMAT = "triagem-backup-1"
MANIFEST = "manifest.json"

# Runtime state. Sessions would also let a backup's holder sign in.
_EXCLUDED = frozenset({"jobs.heartbeat", "jobs.failure", "jobs.mailfailure", "sessions.session"})
_JSON_NATIVE = (
    models.BooleanField, models.CharField, models.FileField, models.FloatField, models.IntegerField,
    models.JSONField, models.TextField,
)  # fmt: skip


def models_at(loader: MigrationLoader, migrations: Iterable[tuple[str, str]]) -> list[type[models.Model]]:
    """The tables to copy, as they stood after these migrations."""
    state = loader.project_state([key for key in migrations if key in loader.graph.nodes])
    return [
        model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model._meta.label_lower not in _EXCLUDED
    ]


def columns_of(model: type[models.Model]) -> list[str]:
    return [field.attname for field in model._meta.local_concrete_fields if not field.generated]


def encode(value: Any) -> str:
    """The JSON encoder's `default`: bytes as Base64, and dates and UUIDs as text."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def decoders(model: type[models.Model], columns: list[str]) -> dict[int, Callable[[Any], Any]]:
    """The inverse of `encode`, by position, for the columns that need it."""
    fields: list[Any] = [model._meta.get_field(name) for name in columns]
    return {
        position: field.to_python
        for position, field in enumerate(fields)
        if not isinstance(field.target_field if field.is_relation else field, _JSON_NATIVE)
    }

import io
import json
import zipfile
from collections.abc import Callable
from typing import IO, Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from petitions.backups import archive, sql
from petitions.office import audit
from petitions.office.actors import OPERATOR


def save(file: IO[bytes], progress: Callable[[str], None]) -> dict[str, Any]:
    """Write a consistent snapshot while the app is in use. Returns the manifest."""
    audit.record(OPERATOR, audit.BACKUP_SAVED)
    with sql.snapshot(), zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as backup:
        loader = MigrationLoader(connection)
        migrations, tables = sorted(loader.applied_migrations), {}
        created = timezone.now().isoformat()
        for model in archive.models_at(loader, migrations):
            label = model._meta.label_lower
            tables[label] = table = _save_table(backup, model)
            if table["rows"]:
                progress(f"{label}: {table['rows']}")
        manifest = {"format": archive.FORMAT, "created": created, "migrations": migrations, "tables": tables}
        backup.writestr(archive.MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _save_table(backup: zipfile.ZipFile, model: type[models.Model]) -> dict[str, Any]:
    columns, count = archive.columns_of(model), 0
    encode = json.JSONEncoder(default=archive.encode).encode
    holds_files = any(isinstance(field, models.BinaryField) for field in model._meta.fields)
    rows = model._base_manager.order_by("pk").values_list(*columns)
    member = backup.open(f"{model._meta.label_lower}.jsonl", "w", force_zip64=True)
    with io.TextIOWrapper(member, "ascii") as lines:
        for row in rows.iterator(chunk_size=8 if holds_files else 1000):
            lines.write(f"{encode(row)}\n")
            count += 1
    return {"columns": columns, "rows": count, "last_id": sql.last_id(model) if model._meta.auto_field else 0}

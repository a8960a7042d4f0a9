import io
import json
import zipfile
from collections.abc import Callable
from typing import IO, Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from petitions.backups import archive, sql
from petitions.office import audit
from petitions.office.actors import OPERATOR

SAVED = audit.action("backup.saved", _("Made a backup"))


def save(file: IO[bytes], say: Callable[[str], None]) -> dict[str, Any]:
    """Write one moment of the office, while it goes on working. Returns the manifest."""
    audit.record(OPERATOR, SAVED)
    with sql.snapshot(), zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as backup:
        loader = MigrationLoader(connection)
        migrations, tables = sorted(loader.applied_migrations), {}
        manifest = {"format": archive.FORMAT, "created": timezone.now().isoformat(), "migrations": migrations}
        for model in archive.models_at(loader, migrations):
            label = model._meta.label_lower
            tables[label] = table = _save_table(backup, model)
            if table["rows"]:
                say(f"{label}: {table['rows']}")
        backup.writestr(archive.MANIFEST, json.dumps(manifest | {"tables": tables}, indent=1))
    return manifest | {"tables": tables}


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

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.db import IntegrityError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils.translation import gettext as _

from petitions.answers import following
from petitions.backups import archive, sql
from petitions.handoff import sending
from petitions.jobs.models import Heartbeat
from petitions.lib import bulk
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.actors import OPERATOR
from petitions.office.models import Municipality, Unit, User
from petitions.records.models import Petition

_CORRUPTION_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, IntegrityError, KeyError, ValueError)


def holds_data() -> bool:
    """Whether the database has anything that a new office does not start with."""
    return any(model.objects.exists() for model in (User, Petition, Municipality)) or Unit.objects.count() > 1


def read_manifest(path: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as backup:
            manifest = json.loads(backup.read(archive.MANIFEST))
        if not manifest["format"].startswith("triagem-backup"):
            raise _damaged()
    except (*_CORRUPTION_ERRORS, TypeError) as error:
        raise _damaged() from error
    return manifest


def restore(path: Path, progress: Callable[[str], None], *, replace: bool = False) -> dict[str, Any]:
    """Replace the database with a backup, in one transaction. Returns its manifest."""
    manifest = read_manifest(path)
    loader = MigrationLoader(None)
    migrations = [(app, name) for app, name in manifest["migrations"]]
    ours = {key for key in migrations if key[0] in loader.migrated_apps}
    if manifest["format"] != archive.FORMAT or ours - loader.disk_migrations.keys():
        raise Refusal(_("This backup was made by a later release of Triagem. Upgrade, then restore it."))
    if holds_data() and not replace:
        raise Refusal(_("This office already has data. Restore into a new one, or erase it with --replace."))
    if Heartbeat.recent().exists():
        raise Refusal(_("Triagem is running on this database. Stop it, then restore."))

    try:
        with connection.constraint_checks_disabled(), transaction.atomic(), zipfile.ZipFile(path) as backup:
            sql.drop_tables()
            _migrate_to(migrations)
            for model in archive.models_at(loader, migrations):
                table = manifest["tables"][model._meta.label_lower]
                _load_table(backup, model, table)
                if table["rows"]:
                    progress(f"{model._meta.label_lower}: {table['rows']}")
            connection.check_constraints()
    except _CORRUPTION_ERRORS as error:
        raise _damaged() from error
    call_command("migrate", verbosity=0, interactive=False)
    following.hold_after_restore()
    sending.hold_after_restore()
    audit.record(OPERATOR, audit.BACKUP_RESTORED, made=manifest["created"])
    return manifest


def _migrate_to(migrations: list[tuple[str, str]]) -> None:
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    plan = [(step, False) for step, _backwards in everything if (step.app_label, step.name) in migrations]
    executor.migrate([], plan)


def _load_table(backup: zipfile.ZipFile, model: type[models.Model], table: dict[str, Any]) -> None:
    decoders = archive.decoders(model, table["columns"]).items()

    def rows() -> Iterator[list[Any]]:
        with io.TextIOWrapper(backup.open(f"{model._meta.label_lower}.jsonl"), "ascii") as lines:
            for row in map(json.loads, lines):
                for position, decode in decoders:
                    if row[position] is not None:
                        row[position] = decode(row[position])
                yield row

    with connection.cursor() as cursor:  # delete the default rows that migrations added
        cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
    bulk.insert(model, table["columns"], rows())
    if model._base_manager.count() != table["rows"]:
        raise _damaged()
    if table["last_id"]:
        sql.set_last_id(model, table["last_id"])


def _damaged() -> Refusal:
    return Refusal(_("The file is damaged, or is not a backup of Triagem. Nothing was changed."))

"""Whole installations, through the command line."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from django.core.management import call_command
from django.utils import timezone

from petitions.jobs.models import Heartbeat
from petitions.lib.errors import Refusal
from tests.installation import ROOT

# Undoing the last import leaves ids that the audit trail remembers and that must never be given again.
FILL = """
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from petitions.office import audit
from petitions.office.models import *
from petitions.records.models import *

user = User.objects.create(username="ana", name="Ana", is_prosecutor=True)
user.units.set(Unit.objects.all())
call_command("import_petitions", "{folder}/kept.jsonl", "--live", "--create-areas")
call_command("import_petitions", "{folder}/undone.jsonl")
call_command("undo_import", 2)
petition = Petition.objects.first()
Attachment.objects.create(petition=petition, uploaded_by=user, file=ContentFile(bytes(range(256)) * 5000, "a"))
default_storage.save("models/weights", ContentFile(b"\\x00\\xff"))
"""
DESCRIBE = """
import hashlib, json
from django.apps import apps
from django.db import transaction
from petitions.records.search import search

def digest(model):
    rows = model._base_manager.all()
    rows = rows.exclude(action__startswith="backup.") if model.__name__ == "AuditEntry" else rows
    lines = sorted(json.dumps(row, default=repr, sort_keys=True) for row in rows.values_list())
    return hashlib.sha256("".join(lines).encode()).hexdigest()

facts = {model._meta.label: digest(model) for model in apps.get_models(include_auto_created=True)}
facts["found"] = search(Petition.objects.all(), "remédios").count()
facts["next"] = Petition.objects.create(text="x", unit=Unit.objects.first()).pk
Petition.objects.filter(pk=facts["next"]).delete()
print(json.dumps(facts))
"""
LATER_MIGRATION = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [("exchange", "{last}")]
    operations = [
        migrations.RenameField("import", "filename", "title"),
        migrations.AddField("import", "added_later", models.IntegerField(default=7)),
    ]
"""


def describe(app):
    return json.loads(app.shell(f"exec({DESCRIBE!r}, globals() | locals())"))


@pytest.fixture(scope="module")
def source(new_installation, tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    rows = [{"text": "Falta remédio\t\\N \r\n😟.", "area": "Saúde"}, {"text": "Vai me matar.", "area": "Nova"}]
    (folder / "kept.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "undone.jsonl").write_text('{"text": "Engano."}')
    app = new_installation(folder)
    app.shell(FILL.format(folder=folder))
    app.backup = folder / "backup.zip"
    app.manage("backup", app.backup)
    app.facts = describe(app)
    return app


def rewritten(backup, path, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(path, "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        manifest = json.loads(members["manifest.json"])
        change(manifest, members)
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            new.writestr(name, content)
    return path


@pytest.mark.slow
def test_an_office_moves_to_postgres_and_back(source, new_installation, postgres, tmp_path):
    assert (source.facts["found"], source.facts["next"]) == (1, 4)
    moved = new_installation(tmp_path / "a", DATABASE_URL=postgres.new_database())
    back = new_installation(tmp_path / "b")
    moved.manage("restore", source.backup)
    moved.manage("backup", tmp_path / "moved.zip")
    back.manage("restore", tmp_path / "moved.zip")
    assert describe(moved) == describe(back) == source.facts


@pytest.mark.slow
def test_a_damaged_backup_changes_nothing(source, tmp_path):
    def cut(manifest, members):
        members["intake.petition.jsonl"] = members["intake.petition.jsonl"].split(b"\n")[0]

    result = source.run("manage", "restore", "--replace", rewritten(source.backup, tmp_path / "cut.zip", cut))
    assert result.returncode == 1 and "danificado" in result.stderr
    assert describe(source) | {"next": 4} == source.facts


@pytest.mark.once
def test_nothing_is_overwritten_unasked(source, make_petition, tmp_path):
    def later(manifest, members):
        manifest["migrations"].append(["intake", "9999_future"])

    make_petition()
    Heartbeat.objects.create(worker="w", queue="long", seen=timezone.now())
    (notes := tmp_path / "notes.txt").write_text("notes")
    refusals = {
        "já tem dados": ["restore", source.backup],
        "em execução": ["restore", "--replace", source.backup],
        "mais nova": ["restore", rewritten(source.backup, tmp_path / "later.zip", later)],
        "não é uma cópia": ["restore", notes],
        "já existe": ["backup", notes],
    }
    for cause, arguments in refusals.items():
        with pytest.raises(Refusal, match=cause):
            call_command(*arguments)


@pytest.mark.once
def test_an_empty_office_does_not_replace_the_backup_of_a_real_one(source, office):
    with pytest.raises(Refusal, match="já existe"):
        call_command("backup", source.backup)


@pytest.mark.slow
def test_a_later_release_restores_it_and_migrates(source, new_installation, tmp_path):
    migrations = shutil.copytree(ROOT / "petitions/imports/migrations", tmp_path / "later_migrations")
    last = max(migrations.glob("0*.py")).stem
    (migrations / "9999_later.py").write_text(LATER_MIGRATION.format(last=last))
    (tmp_path / "later_settings.py").write_text(
        'from petitions.config.settings import *\nMIGRATION_MODULES = {"exchange": "later_migrations"}'
    )
    later = new_installation(tmp_path, DJANGO_SETTINGS_MODULE="later_settings", PYTHONPATH=f"{ROOT}:{tmp_path}")
    later.manage("restore", source.backup)
    with closing(sqlite3.connect(later.home / "triagem.sqlite3")) as database:
        assert database.execute("SELECT min(title), min(added_later) FROM exchange_import").fetchone() == (
            "kept.jsonl",
            7,
        )

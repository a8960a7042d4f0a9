"""Real processes, on a new data folder."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.documents.samples import pdf
from tests.servers import wait_for


@pytest.mark.slow
def test_triage_classifies_each_row_and_stores_nothing(installation, tmp_path):
    rows = [
        {"id": "a1", "text": " Maria Aparecida Souza, CPF 529.982.247-25, não acha insulina no posto de saúde."},
        {"id": 7, "text": "MEU EX-MARIDO DISSE QUE VAI ME MATAR HOJE"},
        {"text": ""},
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    installation.environment |= {"LC_ALL": "C", "PYTHONUTF8": "0"}
    health, threat, empty = map(json.loads, installation.manage("triage", tmp_path / "rows.jsonl").splitlines())

    assert [(line["id"], len(line["suggestions"])) for line in (health, threat, empty)] == [
        ("a1", 5),
        (7, 5),
        (3, 5),
    ]
    assert health["suggestions"][0]["label"] == "HEA" and health["suggestions"][0]["keywords"]
    assert [rows[0]["text"][start:end] for start, end in health["masked"]] == [
        "Maria Aparecida Souza",
        "529.982.247-25",
    ]
    assert (threat["urgent"], empty["urgent"], empty["abstain"]) == (True, False, True)
    (tmp_path / "ofício.pdf").write_bytes(pdf("Ele disse que vai\nme matar.", ""))
    document = json.loads(installation.manage("triage", tmp_path / "ofício.pdf"))
    assert (document["text"], document["urgent"]) == ("Ele disse que vai\nme matar.", True)
    assert len(document["suggestions"]) == 5
    assert document["unread"] == ["ofício.pdf: Páginas sem texto: 2."]
    assert installation.manage("export_petitions", "--format", "jsonl") == ""


def test_an_import_survives_a_killed_worker(installation):
    installation.shell("""
from django.core.files.uploadedfile import SimpleUploadedFile
from petitions.imports import loading, uploads
rows = "text\\n" + "Vide anexo.\\n" * 12_000
batch = uploads.receive(User.objects.create(is_administrator=True), SimpleUploadedFile("a.csv", rows.encode()))
batch.unit = Unit.objects.get()
loading.begin(batch, uploads.summary_of(batch))
""")
    work = ["manage", "shell", "--command", "from petitions.imports.tasks import *; work_on_imports()"]
    with closing(
        sqlite3.connect(installation.home / "triagem.sqlite3", timeout=30, isolation_level=None)
    ) as database:

        def progress():
            stored = "SELECT count(*) FROM intake_petition"
            return database.execute(f"SELECT state, added, repeated, ({stored}) FROM exchange_import").fetchone()

        worker = installation.spawn(*work)
        wait_for(lambda: progress()[1], "the first rows", 60)
        worker.kill()
        worker.wait()
        state, added, _, stored = progress()
        assert (state, added) == ("loading", stored)
        database.execute("UPDATE exchange_import SET seen = datetime('now', '-1 minute')")
        assert installation.run(*work).returncode == 0
        assert progress() == ("done", 12_000, 0, 12_000)

"""At each release, `python -m tests.releases.store` keeps a small office as that version writes it."""

import json
import lzma
import sqlite3
import sys
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

from classifier import starter
from tests.installation import ROOT, Installation
from tests.releases.demo import store_demo
from tests.releases.models import store_models

FOLDER = Path(__file__).parent
AREAS = {"HEA": "Remédios", "EDU": "Escolas", "ENV": "Natureza"}

WORK = """
from django.core.files.base import ContentFile
from petitions.review.labelling import Choice
from petitions.intake import registration
from petitions.review import decisions

user = User(username="ana", name="Ana", is_clerk=True, is_prosecutor=True, is_administrator=True)
user.set_password("uma senha bem comprida")
user.save()
user.units.set(Unit.objects.all())
Office.objects.update(blind_percent=0)
Rule.objects.create(area_id="Remédios", unit=Unit.objects.create(name="Promotoria da Saúde"))
file = Attachment.objects.create(uploaded_by=user, filename="a.pdf", file=ContentFile(b"receita", name="a.pdf"))
petition = Petition(text="Falta insulina no posto 😟\\r\\nhá um mês.", channel="phone", name="Rosa Lima")
registration.register(user, petition, [file.pk])
decisions.decide(user, petition.pk, 0, Choice(Area.objects.get(pk="Remédios")), note="Conferido.")
"""

# What the office holds, read through the models of whichever version runs it.
CONTENTS = """
import json
from petitions.records.search import search

print(json.dumps({
    "petitions": list(Petition.objects.order_by("pk").values_list("text", "area", "state", "name")),
    "found": list(search(Petition.objects.all(), "rosa insulina").values_list("name", "destination__name")),
    "decisions": list(Decision.objects.values_list("user__username", "area")),
    "notes": list(Note.objects.values_list("text", flat=True)),
    "attachment": Attachment.objects.get().file.read().decode(),
    "signs_in": User.objects.get().check_password("uma senha bem comprida"),
}))
"""


def observe(app, scratch):
    """The office's contents, and what its model says of a text."""
    (texts := scratch / "texts.jsonl").write_text('{"text": "A escola está sem professor e sem merenda."}\n')
    suggestions = json.loads(app.manage("triage", texts))["suggestions"]
    return {
        "contents": json.loads(app.shell(CONTENTS)),
        "probabilities": {suggestion["label"]: suggestion["probability"] for suggestion in suggestions},
    }


def store(target, scratch):
    if target.exists():
        sys.exit(f"{target.name} is already stored, and a release's files never change. Raise the version first.")
    target.mkdir()
    store_models(target, scratch)
    store_demo(target, scratch)
    app, examples = Installation(scratch), starter.examples()
    rows = [
        {"text": text, "label": name}
        for code, name in AREAS.items()
        for text in sorted((example.text for example in examples if example.label == code), key=len)[:14]
    ]
    (history := scratch / "history.json").write_text(json.dumps(rows))
    app.manage("import_petitions", history, "--reviewed", "--create-areas")
    app.shell(WORK + 'Area.objects.filter(code__regex="^[A-Z]{3}$").update(retired=True)')
    app.manage("backup", target / "backup.zip")  # before the model, which is most of the size
    app.manage("retrain")
    with closing(sqlite3.connect(app.home / "triagem.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(scratch / "copy")])
    (target / "triagem.sqlite3.xz").write_bytes(lzma.compress((scratch / "copy").read_bytes()))
    (target / "observed.json").write_text(json.dumps(observe(app, scratch), ensure_ascii=False) + "\n")


if __name__ == "__main__":
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    with tempfile.TemporaryDirectory() as folder:
        store(FOLDER / version, Path(folder))

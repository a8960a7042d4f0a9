import ast
import os
import shutil
import subprocess
import sys

import polib
import pytest
from django.urls import reverse

from tests.installation import ROOT
from tests.plugin import go_without

CATALOGUE = ROOT / "petitions/locale/pt_BR/LC_MESSAGES/django.po"


def translations(entries):
    return {(entry.msgctxt, entry.msgid): entry.msgstr or entry.msgstr_plural for entry in entries}


def test_every_message_in_the_source_has_its_portuguese(tmp_path):
    if not shutil.which("xgettext"):
        go_without("gettext is not installed")
    shutil.copytree(ROOT / "petitions", tmp_path / "petitions", ignore=shutil.ignore_patterns("locale"))
    shutil.copytree(ROOT / "templates", tmp_path / "templates")
    (tmp_path / "locale").mkdir()
    command = [sys.executable, "-m", "django", "makemessages", "--locale=pt_BR"]
    subprocess.run(command, cwd=tmp_path, env={"PATH": os.environ["PATH"]}, check=True)

    wanted = translations(polib.pofile(tmp_path / "locale/pt_BR/LC_MESSAGES/django.po"))

    assert set(wanted) == set(translations(polib.pofile(CATALOGUE).translated_entries()))


def test_no_message_hides_in_an_f_string():
    """Older versions of xgettext do not look there."""
    called = {
        node.args[0].value
        for path in (ROOT / "petitions").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "gettext", "gettext_lazy")
        if isinstance(node.args[0], ast.Constant)
    }
    assert called - {entry.msgid for entry in polib.pofile(CATALOGUE)} == set()


def test_the_compiled_catalogue_is_current():
    compiled = polib.mofile(CATALOGUE.with_suffix(".mo"))
    assert translations(compiled) == translations(polib.pofile(CATALOGUE).translated_entries())


@pytest.mark.once
def test_pages_are_in_portuguese_until_a_person_chooses_english(client_for, clerk):
    client = client_for(clerk)
    assert "Novo atendimento" in client.get("/", headers={"Accept-Language": "en"}).text

    client.post(reverse("preferences"), {"language": "en"})

    assert "New petition" in client.get("/").text

    client.post(reverse("preferences"), {"language": "pt-br"})

    assert "Novo atendimento" in client.get("/").text

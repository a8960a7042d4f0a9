"""What any release stored must open, whole, in this one. Never rewrite a released version's files."""

import json
import lzma

import pytest

from tests.installation import Installation
from tests.releases.store import CONTENTS, FOLDER, observe

every_release = pytest.mark.parametrize(
    "release", [path.parent for path in sorted(FOLDER.glob("*/observed.json"))], ids=lambda path: path.name
)


def observed(release):
    return json.loads((release / "observed.json").read_text())


@every_release
def test_its_database_and_model_open(release, installation, tmp_path):
    database = lzma.decompress((release / "triagem.sqlite3.xz").read_bytes())
    installation.home.mkdir()
    (installation.home / "triagem.sqlite3").write_bytes(database)

    then, now = observed(release), observe(installation, tmp_path)

    assert now["contents"] == then["contents"]
    assert now["probabilities"] == pytest.approx(then["probabilities"], abs=0.01)


@every_release
def test_its_backup_restores_into_postgres(release, postgres, tmp_path):
    app = Installation(tmp_path, DATABASE_URL=postgres.new_database())
    app.manage("restore", release / "backup.zip")

    assert json.loads(app.shell(CONTENTS)) == observed(release)["contents"]

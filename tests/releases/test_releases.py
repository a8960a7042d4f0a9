"""What any release stored must open, whole, in this one. Never rewrite a released version's files."""

import json
import lzma
import tarfile

import pytest

from classifier.models import METHODS
from tests.installation import Installation
from tests.releases import demo
from tests.releases.models import VARIANTS, predict
from tests.releases.store import CONTENTS, FOLDER, observe, store

OLDEST, *LATER = [path.parent for path in sorted(FOLDER.glob("*/observed.json"))]
# CI has time for the oldest alone, which passes through every migration.
every_release = pytest.mark.parametrize(
    "release",
    [OLDEST, *(pytest.param(each, marks=pytest.mark.slow) for each in LATER)],
    ids=lambda path: path.name,
)


def observed(release):
    return json.loads((release / "observed.json").read_text())


@every_release
def test_its_database_and_model_open(release, tmp_path):
    installation = Installation(tmp_path / "installation")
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


@pytest.mark.slow
@pytest.mark.parametrize("backup", sorted(FOLDER.glob("*/demo.zip")), ids=lambda path: path.parent.name)
def test_its_demonstration_restores_with_every_feature(backup, tmp_path):
    app = Installation(tmp_path)
    app.manage("restore", backup)

    then, now = json.loads(backup.with_suffix(".json").read_text()), demo.contents(app)

    assert {name: now[name] for name in then} == then


@every_release
def test_each_kind_of_model_predicts_as_it_did(release, tmp_path, subtests):
    with tarfile.open(release / "models.tar.xz") as archive:
        archive.extractall(tmp_path)

    for name, rows in json.loads((release / "predictions.json").read_text()).items():
        with subtests.test(name):
            for then, now in zip(rows, predict(tmp_path / name, tmp_path), strict=True):
                assert now["abstain"] == then["abstain"]
                assert numbers(now) == pytest.approx(numbers(then), abs=0.01)


def numbers(prediction):
    """Each label's probability, and the weight of each keyword of the best one."""
    suggestions = prediction["suggestions"]
    weights = {(word["start"], word["end"]): word["weight"] for word in suggestions[0]["keywords"]}
    return weights | {suggestion["label"]: suggestion["probability"] for suggestion in suggestions}


def test_a_release_stores_every_kind_of_model():
    assert set(VARIANTS) == {"blend", *METHODS}


@every_release
def test_its_files_are_never_stored_again(release, tmp_path):
    before = {path: path.read_bytes() for path in release.iterdir()}

    with pytest.raises(SystemExit, match="already stored"):
        store(release, tmp_path)

    assert {path: path.read_bytes() for path in release.iterdir()} == before

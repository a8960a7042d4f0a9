"""Model files go to storage under their own hash, and workers keep a local copy of the one in use."""

import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from petitions.ml.models import Classifier, ClassifierError, load_classifier, sha256
from petitions.storage.models import FileChunk
from petitions.suggestions.models import ModelVersion, Serving


def store_files(folder: Path) -> dict[str, str]:
    """Store a saved classifier, and return the value for `ModelVersion.files`."""
    files = {path.name: sha256(path) for path in folder.iterdir()}
    for name, digest in files.items():
        if not default_storage.exists(f"models/{digest}"):
            with (folder / name).open("rb") as content:
                default_storage.save(f"models/{digest}", File(content))
    return files


def load(version: ModelVersion) -> Classifier:
    """Open a version, first replacing any local file that is missing or damaged."""
    folder = settings.TRIAGEM_HOME / "models" / str(version)
    folder.mkdir(parents=True, exist_ok=True)
    _delete_local_copies(keep=version)
    for name, digest in version.files.items():
        path = folder / name
        if path.exists() and sha256(path) == digest:
            continue
        if not default_storage.exists(key := f"models/{digest}"):
            raise ClassifierError(f"The stored copy of {name} in model {version} is missing.")
        with default_storage.open(key) as stored, NamedTemporaryFile(dir=folder.parent, delete=False) as copy:
            shutil.copyfileobj(stored, copy)
        Path(copy.name).replace(path)
        if sha256(path) != digest:
            raise ClassifierError(f"The stored copy of {name} in model {version} is damaged.")
    return load_classifier(folder)


def delete_unused_files() -> None:
    """Those of no version that is kept. Versions share equal files, and a run that fails may leave some."""
    kept = ModelVersion.objects.filter(files_deleted=None).values_list("files", flat=True)
    used = {f"models/{digest}" for files in kept for digest in files.values()}
    for name in set(FileChunk.objects.filter(name__startswith="models/").values_list("name", flat=True)) - used:
        default_storage.delete(name)
    _delete_local_copies()


def _delete_local_copies(*, keep: ModelVersion | None = None) -> None:
    """All but the live version's."""
    for folder in (settings.TRIAGEM_HOME / "models").glob("v*"):
        if folder.name not in (str(keep), str(Serving.get().version)):
            shutil.rmtree(folder, ignore_errors=True)  # another worker may be removing it too

"""A model's folder: flat files of safetensors, JSON and ONNX, whose hashes the manifest lists."""

import json
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from classifier.errors import ClassifierError
from classifier.files import sha256

MANIFEST = "model.json"
FORMAT = 1


def earlier_files(folder: Path) -> set[str]:
    """The files of the model that saving there would replace. A folder of anything else is refused."""
    try:
        present = {path.name for path in folder.iterdir()} if folder.exists() else set()
        return present & set(_read_json(folder / MANIFEST)["files"]) if present else set()
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ClassifierError(
            f"{folder} already exists and is not a model. Choose a new or empty folder."
        ) from error


def write(folder: Path, content: Any, states: Mapping[str, Mapping[str, Any]], copies: Iterable[Path]) -> None:
    """Everything is written aside first, so a full disk leaves an earlier model as it was."""
    earlier = earlier_files(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as name:
            scratch = Path(name)
            for member, state in states.items():
                arrays = {k: np.ascontiguousarray(v) for k, v in state.items() if isinstance(v, np.ndarray)}
                save_file(arrays, scratch / f"member-{member}.safetensors")
                _write_json(scratch / f"member-{member}.json", {k: v for k, v in state.items() if k not in arrays})
            _write_json(scratch / "classifier.json", content)
            for path in copies:
                shutil.copyfile(path, scratch / path.name)
            files = {path.name: sha256(path) for path in sorted(scratch.iterdir())}
            _write_json(scratch / MANIFEST, {"format": FORMAT, "files": files})
            for file in [*files, MANIFEST]:
                (scratch / file).replace(folder / file)
        for file in earlier - files.keys():
            (folder / file).unlink()
    except OSError as error:
        raise ClassifierError(f"Cannot save the model in {folder}: {error.strerror}.") from error


def read(folder: Path) -> Any:
    """What `write` was given as content, once every file has proved whole."""
    if not (folder / MANIFEST).is_file():
        raise ClassifierError(f"{folder} is not a model: it has no {MANIFEST}.")
    manifest = _read_json(folder / MANIFEST)
    if manifest["format"] != FORMAT:
        raise ClassifierError(f"The model in {folder} was saved by another version of Triagem. Train it again.")
    for name, digest in manifest["files"].items():
        if not (folder / name).is_file() or sha256(folder / name) != digest:
            raise ClassifierError(f"The model in {folder} is damaged: {name} is missing or has changed.")
    return _read_json(folder / "classifier.json")


def read_state(folder: Path, member: str) -> dict[str, Any]:
    return _read_json(folder / f"member-{member}.json") | load_file(folder / f"member-{member}.safetensors")


def _write_json(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content), encoding="utf-8")


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())

"""The optional pretrained sentence encoder. Only `fetch` uses the network.

Importing the package loads nothing heavy.
"""

import hashlib
import logging
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from classifier.encoder.files import POOLING, SOURCE_FILES
from classifier.errors import ClassifierError

if TYPE_CHECKING:
    from classifier.encoder.runtime import Encoder

DEFAULT = "ibm-granite/granite-embedding-107m-multilingual"
# Raise it when the converted files change, so that they are made again.
FORMAT = 4

logger = logging.getLogger(__name__)


def fetch(name: str | None = None) -> Encoder | None:
    """Download and convert the encoder, unless that was done before. None if it is switched off."""
    if (name := _chosen(name)) is None:
        return None
    if ready := cached(name):
        return ready
    try:
        _install(name, _folder(name))
        return _open(_folder(name))
    except ClassifierError:
        raise
    except Exception as error:  # The hub, its HTTP client and the file formats each have their own.
        raise ClassifierError(f"Could not fetch the encoder {name}: {error}") from error


def cached(name: str | None = None) -> Encoder | None:
    """The encoder if it has been fetched, else None. Without a name, TRIAGEM_ENCODER or the default."""
    if (name := _chosen(name)) is None or not _folder(name).is_dir():
        return None
    try:
        return _open(_folder(name))
    except Exception as error:
        logger.warning("The encoder in %s is damaged, and must be fetched again: %s", _folder(name), error)
        shutil.rmtree(_folder(name), ignore_errors=True)
        return None


def _chosen(name: str | None) -> str | None:
    name = (name or os.environ.get("TRIAGEM_ENCODER") or DEFAULT).strip()
    if name.lower() == "none":
        return None
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def _folder(name: str) -> Path:
    digest = hashlib.sha256(f"{FORMAT} {name}".encode()).hexdigest()[:12]
    return user_cache_path("triagem") / "encoders" / f"{Path(name).name}-{digest}"


def _install(name: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    from classifier.encoder.conversion import convert

    folder.parent.mkdir(parents=True, exist_ok=True)
    for vectors in folder.parent.glob("*/vectors-*"):  # of the encoder that this replaces: no erasure reaches them
        vectors.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        source, converted = Path(name), Path(scratch) / "converted"
        if not source.is_dir():
            source = Path(scratch) / "source"
            for file in SOURCE_FILES:
                hf_hub_download(name, file, local_dir=source)
            with suppress(RemoteEntryNotFoundError):
                hf_hub_download(name, POOLING, local_dir=source)
        converted.mkdir(mode=0o700)
        convert(source, converted)
        try:
            converted.rename(folder)
        except OSError:
            if not folder.is_dir():  # Otherwise another process finished first.
                raise


@cache
def _open(folder: Path) -> Encoder:
    from classifier.encoder.runtime import Encoder

    return Encoder(folder)

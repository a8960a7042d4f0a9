"""Celery's broker and results on one machine: files that appear whole, and vanish when they are read.

The stock filesystem transport lets a worker read half a message, and passes messages through /tmp.
"""

import time
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any
from uuid import uuid4

from celery.backends.base import KeyValueStoreBackend
from django.conf import settings
from kombu.transport import filesystem
from kombu.utils import json


class Channel(filesystem.Channel):
    supports_fanout = False  # so routes stay in memory, where a crash cannot leave them half-written

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        _write(settings.QUEUE_FOLDER / queue / f"{time.time_ns()}-{uuid4()}", json.dumps(payload).encode())

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in sorted(_messages(queue)):
            with suppress(FileNotFoundError):  # it belongs to whichever worker deletes it
                content = path.read_bytes()
                path.unlink()
                return json.loads(content)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(_messages(queue))


class Transport(filesystem.Transport):
    Channel = Channel
    polling_interval = 0.01


class Results(KeyValueStoreBackend):
    def get(self, key: bytes) -> bytes | None:
        with suppress(FileNotFoundError):
            return self._path(key).read_bytes()
        return None

    def set(self, key: bytes, value: str) -> None:
        _write(self._path(key), value.encode())

    def delete(self, key: bytes) -> None:
        self._path(key).unlink(missing_ok=True)

    def cleanup(self) -> None:
        """Remove results that nobody waited for, and what a killed writer left."""
        for path in [*settings.QUEUE_FOLDER.glob("results/*"), *settings.QUEUE_FOLDER.glob("*.part")]:
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - self.expires:
                    path.unlink()

    def _path(self, key: bytes) -> Path:
        return settings.QUEUE_FOLDER / "results" / key.decode()


def _messages(queue: str) -> list[Path]:
    return list(settings.QUEUE_FOLDER.joinpath(queue).glob("*"))


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    part = settings.QUEUE_FOLDER / f"{uuid4()}.part"
    part.write_bytes(content)
    part.replace(path)

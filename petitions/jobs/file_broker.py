"""Celery's broker and results on one machine: files that appear whole, and vanish when they are read.

The stock filesystem transport lets a worker read half a message, and passes messages through /tmp.
"""

import os
import time
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any
from uuid import uuid4

from celery.backends.base import KeyValueStoreBackend
from django.conf import settings
from kombu.transport import filesystem
from kombu.utils import json

from petitions.jobs.queues import LIVE, LONG, SHORT

POLL_SECONDS = {LIVE: 0.01, SHORT: 0.05, LONG: 0.2}
# A worker looks less often for each second that it has had no message, so that an idle one costs little.
MAX_SLOWDOWN = 5


class Channel(filesystem.Channel):
    supports_fanout = False  # so routes stay in memory, where a crash cannot leave them half-written

    _last_taken = 0.0

    @cached_property
    def _listed(self) -> defaultdict[str, list[str]]:
        """Each queue's files, newest first. The folder is listed again only when these have been taken."""
        return defaultdict(list)

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        _write(settings.QUEUE_FOLDER / queue / f"{time.time_ns()}-{uuid4()}", json.dumps(payload).encode())

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        folder, names = settings.QUEUE_FOLDER / queue, self._listed[queue]
        # Polling here takes a fraction of the processor time that a pass through kombu's loop does.
        deadline = time.monotonic() + (timeout or 0)
        while True:
            names = self._listed[queue] = names or sorted(_list(folder), reverse=True)
            while names:
                path = folder / names.pop()
                with suppress(FileNotFoundError):  # it belongs to whichever worker deletes it
                    content = path.read_bytes()
                    path.unlink()
                    self._last_taken = time.monotonic()
                    return json.loads(content)
            if time.monotonic() >= deadline:
                raise Empty
            time.sleep(POLL_SECONDS[queue] * min(1 + time.monotonic() - self._last_taken, MAX_SLOWDOWN))

    def _get_many(self, queues: list[str], timeout: float | None = None) -> Any:
        """How kombu waits for a message. A worker consumes one queue."""
        (queue,) = queues
        self.connection._deliver(self._get(queue, timeout), queue)

    def _size(self, queue: str) -> int:
        return len(_list(settings.QUEUE_FOLDER / queue))


class Transport(filesystem.Transport):
    Channel = Channel
    polling_interval = 0.01  # only while the worker takes no message; otherwise `Channel._get` waits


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


def _list(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208 - an idle worker calls this all day, and paths cost more
    except FileNotFoundError:
        return []


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    part = settings.QUEUE_FOLDER / f"{uuid4()}.part"
    part.write_bytes(content)
    part.replace(path)

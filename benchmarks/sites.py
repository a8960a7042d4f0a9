"""Installations with the default model and a given number of petitions, kept in a folder between runs."""

import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg

from benchmarks.timing import say
from tests.installation import Installation
from tests.servers import Postgres, Redis

PASSWORD = "a benchmark's password"


class KeptPostgres(Postgres):
    """With Postgres's default settings, and data that outlasts the run."""

    stop_signal = signal.SIGINT

    def __init__(self, folder: Path) -> None:
        super().__init__(fsync=True)
        self.folder = folder
        if folder.exists():
            kept = (folder / "password").read_text()
            self.url, self.password = self.url.replace(self.password, kept), kept

    def __enter__(self) -> KeptPostgres:
        if not self.folder.exists():
            self.folder.mkdir()
            self.prepare()
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def database(self, name: str, *, keep: bool = False) -> str:
        with psycopg.connect(self.url, autocommit=True) as connection:
            if not keep:
                connection.execute(f"DROP DATABASE IF EXISTS {name}")
                connection.execute(f"CREATE DATABASE {name}")
        return self.url.removesuffix("postgres") + name


@contextmanager
def installation(folder: Path, postgres: KeptPostgres | None, *, keep: bool = False) -> Iterator[Installation]:
    """On SQLite and the file broker, or on Postgres and Redis. It is not started."""
    with ExitStack() as stack:
        variables = {}
        if postgres:
            variables["DATABASE_URL"] = postgres.database(folder.name, keep=keep)
            variables["CELERY_BROKER_URL"] = stack.enter_context(Redis()).url
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)
        app = stack.enter_context(Installation(folder, **variables))
        app.environment["TRIAGEM_ENCODER"] = os.environ.get("TRIAGEM_ENCODER", "")
        yield app


@contextmanager
def office(work: Path, corpora: Path, postgres: KeptPostgres | None, size: int) -> Iterator[Installation]:
    folder = work / f"{'postgres' if postgres else 'sqlite'}_{size}"
    ready = folder / "ready"
    with installation(folder, postgres, keep=ready.exists()) as app:
        if not ready.exists():
            app.manage("restore", starter_backup(work))
            say(f"Filling {folder.name}")
            fill = f"from benchmarks.population import fill; fill({str(corpora)!r}, {size}, {PASSWORD!r})"
            assert app.spawn("manage", "shell", "--command", fill).wait() == 0, app.log
            ready.touch()
        yield app


def prepare_queue(app: Installation, count: int) -> None:
    """Have the running workers score the head of the queue, and wait until they are idle."""
    app.shell(f"from benchmarks.population import prepare_queue; prepare_queue({count})")


def starter_backup(work: Path) -> Path:
    """A backup of a new office with its model, so that it is trained only once."""
    backup = work / "starter.backup"
    if not backup.exists():
        say("Training the starter model")
        with installation(work / "starter", None) as app:
            app.shell("from petitions.learning.foreground import ensure_model; ensure_model()")
            app.manage("backup", backup)
    return backup
